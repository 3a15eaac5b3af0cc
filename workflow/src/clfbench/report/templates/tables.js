// What a reader can do with one table: sort it, download it and print it.
const MOST_PRINTED_COLUMNS = 8;
const CLAIMS = { "▲": "significantly better", "▼": "significantly worse" };

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const firstOrder = new WeakMap();

// Numbers come first, then words, and last what is undefined, whichever way a column is sorted.
function compare(a, b, sign) {
  const kind = ({ dataset }) => (dataset.v ? 0 : dataset.v === undefined ? 1 : 2);
  const number = ({ dataset }) => Number(dataset.v.replace("inf", "Infinity"));
  if (kind(a) !== kind(b)) return kind(a) - kind(b);
  if (kind(a) === 0) return sign * (number(a) - number(b)) || 0;
  return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

// `order` is the column's number, counting from 1, and is negative for descending. 0 is the report's own order.
function sort(table, order) {
  if (Number(table.dataset.order ?? 0) === order) return;
  table.dataset.order = order;
  const body = table.tBodies[0], column = Math.abs(order) - 1, headers = table.rows[0].cells;
  if (!firstOrder.has(table)) firstOrder.set(table, [...body.rows]);
  const rows = [...firstOrder.get(table)];
  for (const header of headers) header.removeAttribute("aria-sort");
  if (headers[column]) {
    headers[column].setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
    rows.sort((a, b) => compare(a.cells[column], b.cells[column], Math.sign(order)));
  }
  body.append(...rows);
}

// A spreadsheet would run text that starts like a formula.
function quoted(text) {
  const guard = /^\s*[=+@-]/.test(text) && isNaN(text) ? "'" : "";
  return `"${guard}${text.replaceAll('"', '""')}"`;
}

// Whatever a cell holds beside its value gets a column of its own.
function csv(table) {
  const parts = {
    low: (cell) => cell.dataset.low,
    high: (cell) => cell.dataset.high,
    sd: (cell) => cell.dataset.sd,
    test: (cell) => CLAIMS[cell.querySelector("i")?.textContent],
  };
  const value = (cell) => (cell.title ? quoted(cell.title) : (cell.dataset.v ?? quoted(cell.textContent.trim())));
  const [headers, ...rows] = [...table.rows].map((row) => [...row.cells]);
  const columns = headers.flatMap((header, index) => {
    const cells = rows.map((row) => row[index]), name = header.textContent.trim();
    const found = Object.entries(parts).filter(([, part]) => cells.some(part));
    return [[quoted(name), ...cells.map(value)], ...found.map(([key, part]) => [quoted(`${name} ${key}`), ...cells.map(part)])];
  });
  const lines = columns[0].map((_, index) => columns.map((column) => column[index]).join(","));
  return `\ufeff${lines.join("\r\n")}\r\n`; // the first character tells Excel that this is UTF-8
}

// Paper cannot scroll, so a table with many columns is printed as several, each with the first column.
function printInBands(table) {
  const columns = table.rows[0].cells.length - 1;
  if (columns <= MOST_PRINTED_COLUMNS) return;
  const size = Math.ceil(columns / Math.ceil(columns / MOST_PRINTED_COLUMNS));
  for (let start = 1; start <= columns; start += size) {
    const band = table.cloneNode(true);
    band.className = "band";
    for (const row of band.rows) row.replaceChildren(row.cells[0], ...[...row.cells].slice(start, start + size));
    table.before(band);
  }
}
