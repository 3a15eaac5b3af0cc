"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function button(text, onClick) {
  const element = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  element.addEventListener("click", onClick);
  return element;
}

function choose(key, value) {
  if (key === "dataset") {
    for (const section of all("[data-dataset]")) section.hidden = value !== "" && section.dataset.dataset !== value;
    return value === "" ? [] : all("[data-dataset]");
  }
  const switches = all(`[data-switch=${key}]`);
  for (const { children } of switches) {
    const options = [...children], absent = options.pop();
    for (const option of options) option.hidden = option.dataset.option !== value;
    absent.hidden = options.some((option) => !option.hidden);
  }
  return switches;
}

for (const select of all("select")) {
  select.addEventListener("change", () => {
    // Bring the nearest change into view, so that a choice never seems to do nothing.
    const boxes = choose(select.name, select.value).filter((it) => it.offsetParent).map((it) => [it, it.getBoundingClientRect()]);
    if (boxes.some(([, box]) => box.top < innerHeight * 0.8 && box.bottom > innerHeight * 0.2)) return;
    boxes.sort(([, a], [, b]) => Math.abs(a.top) - Math.abs(b.top))[0]?.[0].scrollIntoView();
  });
}

for (const link of all("nav a")) {
  link.addEventListener("click", () => {
    const section = document.querySelector(link.hash);
    if (section.hidden) choose("dataset", (document.forms[0].elements.dataset.value = section.dataset.dataset));
  });
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...[...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[header.cellIndex]);
    if (a.dataset.v === undefined) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    return (a.dataset.v === "") - (b.dataset.v === "") || sign * (a.dataset.v - b.dataset.v);
  }));
}

function csv(table) {
  // A spreadsheet would run text that starts like a formula.
  const text = (value) => `"${(/^\s*[=+@-]/.test(value) && isNaN(value) ? "'" : "") + value.replaceAll('"', '""')}"`;
  const rows = [...table.rows];
  const hasInterval = [...rows[0].cells].map((_, index) => rows.some((row) => row.cells[index].querySelector("small")));
  return rows.map((row) => [...row.cells].flatMap((cell, index) => {
    const value = cell.dataset.v ?? text(cell.textContent.trim());
    if (!hasInterval[index]) return [value];
    if (row === rows[0]) return [value, ...["low", "high"].map((end) => text(`${cell.textContent.trim()} ${end}`))];
    const ends = cell.querySelector("small")?.textContent.replaceAll("−", "-").replaceAll(",", "").split(" to ");
    return [value, ...(ends ?? ["", ""])];
  }).join(",")).join("\n") + "\n";
}

function addDownload(figure, ending, content) {
  const download = button(ending.toUpperCase(), () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([content()]));
    link.download = `${figure.dataset.name.replaceAll("/", "-")}.${ending}`;
    link.click();
  });
  download.setAttribute("aria-label", `Download as ${download.textContent}: ${figure.querySelector("figcaption b").textContent}`);
  figure.querySelector("figcaption").append(download);
}

for (const figure of all("figure.table")) {
  addDownload(figure, "csv", () => csv(figure.querySelector("table")));
  for (const header of all("thead th", figure)) header.replaceChildren(button(header.textContent, () => sortBy(header)));
}
for (const figure of all("figure.image")) {
  addDownload(figure, "svg", () => decodeURIComponent(figure.querySelector("img").src.replace(/^[^,]*,/, "")));
}
