#let report = json(bytes(sys.inputs.report))
#let accent = rgb("#17466e")
#let alarm = rgb("#b3400e")
#let muted = rgb("#555b63")

#set document(title: report.title, date: none)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10pt, lang: "en", hyphenate: false)
#set par(leading: 0.55em, spacing: 0.85em)
#set page(
  paper: "a4",
  margin: (x: 17mm, top: 16mm, bottom: 19mm),
  footer: context text(8pt, muted, grid(
    columns: (1fr, auto),
    column-gutter: 2em,
    report.title.clusters().slice(0, calc.min(report.title.clusters().len(), 110)).join(),
    counter(page).display("1 / 1", both: true),
  )),
)
#show heading: set text(accent)
#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 2): set text(11.5pt)
#show heading: set block(above: 1.15em, below: 0.65em)

// A word longer than a narrow column may break before a capital, after an underscore, or after 20 letters.
#let joint = regex("[A-Z]?[^A-Z_]{1,20}_?|[A-Z_]")
#let breakable(word) = if word.len() < 45 { word } else { word.matches(joint).map(it => box(it.text)).join() }
#let wrapping(words) = if words.len() < 45 { words } else { words.split(" ").map(breakable).join(" ") }

#let caption(it) = text(8.5pt)[#strong(it.title) #wrapping(it.caption)]

// Every number is followed by room for a mark, so that digits line up.
#let marks = (
  "": box(width: 6.5pt),
  "▲": box(width: 6.5pt, align(right, text(7pt, accent, font: "DejaVu Sans", top-edge: 0pt, "▲"))),
  "▼": box(width: 6.5pt, align(right, text(7pt, alarm, font: "DejaVu Sans", top-edge: 0pt, "▼"))),
)

#let cell(it, stacked) = if type(it) == str { it } else {
  let value = if it.bold { strong(it.text) } else { it.text }
  let detail = text(7.5pt, muted, it.detail)
  if it.detail == "" { box(value + marks.at(it.mark)) }
  else if stacked { box(value + marks.at(it.mark)) + linebreak() + box(detail + marks.at("")) }
  // After an interval, a mark would seem to belong to the next column.
  else if it.detail.starts-with("(") { box(value + marks.at(it.mark) + detail + h(6pt)) }
  else { box(value + " " + detail + marks.at(it.mark)) }
}

#let show-table(it) = block(breakable: it.rows.len() > 16, width: 100%, above: 1.1em, below: 1.2em, {
  block(sticky: true, below: 0.55em, caption(it))
  set text(8.5pt, number-width: "tabular")
  set par(leading: 0.4em)
  let heading(name, numeric) = table.cell(align: bottom, inset: (right: if numeric { 8.5pt } else { 4pt }), strong(name))
  table(
    columns: it.header.len(),
    stroke: none,
    inset: (x, _) => (left: 4pt, right: if it.numeric.at(x) { 2pt } else { 4pt }, y: 2.6pt),
    align: it.numeric.map(numeric => if numeric { right + top } else { left + top }),
    table.hline(stroke: 0.7pt),
    table.header(..it.header.zip(it.numeric).map(pair => heading(..pair)), table.hline(stroke: 0.4pt)),
    table.hline(y: 1 + it.rows.len() - it.footer, stroke: 0.4pt),
    ..it.rows.flatten().map(each => table.cell(breakable: false, cell(each, it.stacked))),
    table.hline(stroke: 0.7pt),
  )
})

#let picture(it) = image(bytes(it.svg), format: "svg", width: it.width * 1in, alt: it.title)

#let show-figures(figures) = block(breakable: false, width: 100%, above: 1em, below: 1.1em, {
  let first = figures.first()
  if figures.len() == 2 {
    grid(
      columns: (1fr, 1fr), column-gutter: 0.2in, row-gutter: 0.4em,
      ..figures.map(it => align(bottom, picture(it))),
      ..figures.map(caption),
    )
  } else if first.width < 4.7 {
    grid(columns: (auto, 1fr), column-gutter: 0.2in, picture(first), align(horizon, caption(first)))
  } else {
    stack(spacing: 0.4em, picture(first), caption(first))
  }
})

#let contents() = context {
  let entry(it) = link(it.location(), grid(
    columns: (1fr, auto), column-gutter: 1em, it.body, str(it.location().page()),
  ))
  let entries = query(heading.where(level: 1)).map(entry)
  let thirds = entries.chunks(calc.ceil(entries.len() / 3)).map(it => stack(spacing: 0.6em, ..it))
  block(above: 1.4em, text(9pt, grid(columns: (1fr,) * 3, column-gutter: 2em, ..thirds)))
}

#let panel(colour, body) = block(
  width: 100%, fill: colour.lighten(92%), stroke: (left: 2.5pt + colour), inset: (x: 9pt, y: 7pt), body,
)

#text(20pt, accent, strong(wrapping(report.title)))
#block(above: 0.9em, text(11pt, muted, wrapping(report.subtitle)))

#for it in report.blocks {
  if it.kind == "heading" {
    if it.level == 1 { place.flush() }
    heading(level: it.level, wrapping(it.text))
  }
  else if it.kind == "page" { pagebreak(weak: true) }
  else if it.kind == "contents" { contents() }
  else if it.kind == "table" { show-table(it) }
  else if it.kind == "figures" and it.floats {
    place(auto, float: true, block(width: 100%, align(left, {
      if it.heading != none { heading(level: it.heading.level, it.heading.text) }
      show-figures(it.figures)
    })))
  }
  else if it.kind == "figures" { show-figures(it.figures) }
  else if it.kind == "bullets" { text(8pt, list(..it.items.map(wrapping))) }
  else if it.kind == "lead" { panel(accent, text(12pt, wrapping(it.text))) }
  else if it.kind == "warning" { panel(alarm, wrapping(it.text)) }
  else if it.kind == "note" { par(text(9pt, muted, wrapping(it.text))) }
  else { par(wrapping(it.text)) }
}
