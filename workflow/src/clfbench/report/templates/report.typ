#let report = json(bytes(sys.inputs.report))
#let accent = rgb("#17466e")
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
#show outline.entry: it => block(height: 12.4pt, spacing: 0pt, clip: true, link(
  it.element.location(), grid(columns: (1fr, auto), column-gutter: 1em, it.body(), it.page()),
))
#show heading: set block(above: 1.15em, below: 0.65em)

// A word longer than its column may break anywhere.
#let wrapping(words) = if words.len() < 25 { words } else {
  words.split(" ").map(word => if word.len() < 25 { word } else { word.clusters().map(box).join() }).join(" ")
}

#let caption(it) = text(8.5pt)[#strong(it.title) #it.caption]

#let cell(it) = if type(it) == str { wrapping(it) } else {
  let (value, detail, standing) = it
  // A figure space is as wide as the dagger, so digits line up.
  value += if standing == "not_worse" { "†" } else { "\u{2007}" }
  if standing == "best" { value = strong(value) }
  if detail == "" { value } else { box(value + text(7.5pt, muted, " " + detail)) }
}

#let show-table(it) = block(breakable: it.rows.len() > 12, width: 100%, above: 1.1em, below: 1.2em, {
  block(sticky: true, below: 0.55em, caption(it))
  set text(8.5pt, number-width: "tabular")
  set par(leading: 0.4em)
  table(
    columns: it.header.len(),
    stroke: none,
    inset: (x: 4.5pt, y: 2.6pt),
    align: it.right.map(is-right => if is-right { right + top } else { left + top }),
    table.hline(stroke: 0.7pt),
    table.header(..it.header.map(name => table.cell(align: bottom, strong(wrapping(name)))), table.hline(stroke: 0.4pt)),
    ..it.rows.map(row => row.map(it => table.cell(breakable: false, cell(it)))).flatten(),
    table.hline(stroke: 0.7pt),
  )
})

// A tall figure shrinks by up to a fifth, so that two fit on a page and neither leaves half of one empty.
// One that is taller than a page shrinks to fit.
#let shown-width(it) = it.width * calc.min(1, calc.max(0.8, 3.9 / it.height), 9 / it.height)

#let picture(it, widest) = image(
  bytes(it.svg), format: "svg", width: calc.min(shown-width(it), widest) * 1in, alt: it.title,
)

#let show-figures(figures) = block(breakable: false, width: 100%, above: 1em, below: 1.1em, {
  let first = figures.first()
  if figures.len() == 2 {
    grid(
      columns: (1fr, 1fr), column-gutter: 0.2in, row-gutter: 0.4em,
      ..figures.map(it => align(bottom, picture(it, 3.36))),
      ..figures.map(caption),
    )
  } else if shown-width(first) < 4.7 {
    grid(columns: (auto, 1fr), column-gutter: 0.2in, picture(first, 4.7), align(horizon, caption(first)))
  } else {
    stack(spacing: 0.4em, picture(first, 6.93), caption(first))
  }
})

#let panel(colour, body) = block(
  width: 100%, fill: colour.lighten(92%), stroke: (left: 2.5pt + colour), inset: (x: 9pt, y: 7pt), body,
)

#text(20pt, accent, strong(wrapping(report.title)))
#block(above: 0.9em, text(11pt, muted, wrapping(report.subtitle)))

#let sections = 0
#for it in report.blocks {
  if it.kind == "heading" {
    sections += int(it.level == 1)
    if report.contents and it.level == 1 and sections == 3 {
      let entries = report.blocks.filter(it => it.kind == "heading" and it.level == 1).len()
      // Columns fill one after the other, so the block's height decides how they balance.
      let height = calc.ceil(entries / 3) * 12.4pt + 2pt
      block(breakable: false, above: 1.2em, height: height, columns(3, text(9pt, outline(title: none, depth: 1))))
    }
    heading(level: it.level, wrapping(it.text))
  } else if it.kind == "table" { show-table(it) }
  else if it.kind == "figures" { show-figures(it.figures) }
  else if it.kind == "bullets" { text(if sections > 1 { 8.5pt } else { 10pt }, list(..it.items.map(wrapping))) }
  else if it.kind == "lead" { panel(accent, text(12pt, wrapping(it.text))) }
  else if it.kind == "warning" { panel(rgb("#b3400e"), wrapping(it.text)) }
  else if it.kind == "note" { par(text(9pt, muted, wrapping(it.text))) }
  else { par(wrapping(it.text)) }
}
