// The report's style sheet. It follows the reader's choice of a light or a dark page.
#ifndef WINNOW_RUNTIME_REPORT_STYLE_H
#define WINNOW_RUNTIME_REPORT_STYLE_H

namespace winnow::runtime {

inline constexpr const char *pageStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f5f2; --card: #fff; --ink: #1c2128; --soft: #5a626c; --rule: #e2e3e0; --well: #f1f3f5;
  --blue: #1f5fb0; --orange: #c2570c;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171b; --card: #1d2127; --ink: #e6e8eb; --soft: #9ba3ad; --rule: #323841;
    --well: #262b33; --blue: #74aef5; --orange: #f0a05c;
  }
}
* { box-sizing: border-box; margin: 0 }
body {
  max-width: 74rem; margin: auto; padding: 2.5rem 1.25rem; background: var(--page);
  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
h1 { font-size: 1.9rem; letter-spacing: -.01em; overflow-wrap: anywhere }
h2 {
  margin: 2rem 0 .7rem; color: var(--soft); font-size: .78rem; letter-spacing: .08em;
  text-transform: uppercase;
}
h3 { font-size: 1rem }
h3::first-letter, .tiles span::first-letter, th::first-letter { text-transform: uppercase }
header p { max-width: 50rem; margin-top: .3rem; color: var(--soft) }
footer { margin-top: 2rem }
footer, figcaption p, .note, .legend, .tiles span, dt, th { color: var(--soft); font-size: .85rem }

.tiles, .cards { display: grid; gap: .8rem }
.tiles { grid-template-columns: repeat(auto-fill, minmax(10rem, 1fr)) }
.cards { grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)) }
.curves { grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)) }
.tiles p, figure, dl {
  min-width: 0; padding: .9rem 1.1rem; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--card); break-inside: avoid; overflow-wrap: anywhere;
}
.tiles span { display: block }
.tiles b { font-size: 1.5rem; font-weight: 600 }
.wide { grid-column: 1 / -1 }
figcaption { margin-bottom: .7rem }
.note:not(:empty), .legend { margin-top: .6rem }
dl { display: flex; flex-wrap: wrap; gap: .5rem 2rem }

.scroll { max-height: 34rem; overflow: auto }
table { width: 100%; border-collapse: collapse; font-size: .9rem; overflow-wrap: normal }
th { position: sticky; top: 0; z-index: 1; background: var(--card); font-weight: 600 }
th, td { padding: .3rem .6rem; text-align: left; vertical-align: baseline }
td { border-top: 1px solid var(--rule) }
td.text, p.text { max-width: 36rem; white-space: pre-wrap; overflow-wrap: break-word }
.number { width: 1%; text-align: right }
td.share { white-space: nowrap }
.track {
  position: relative; display: inline-block; width: 3.2rem; height: .6rem; margin-right: .5rem;
  border-radius: 2px; background: var(--well);
}
.track i { position: absolute; height: 100%; border-radius: 2px }
.bars thead { display: none }
.bars td { border: 0 }
.bars td.text { max-width: 12rem }
.bars td.share { width: 80% }
.bars .track { width: calc(100% - 5.5rem); height: .8rem }
.positive { background: var(--blue); fill: var(--blue) }
.negative { background: var(--orange); fill: var(--orange) }

svg { display: block; max-width: 100%; margin: auto; overflow: visible }
.chart { max-width: 32rem }
.disk { max-width: 46rem }
text { fill: var(--soft); font-size: 11px; dominant-baseline: central; pointer-events: none }
.middle { text-anchor: middle }
.end { text-anchor: end }
.title { font-weight: 600 }
.on-pale { fill: var(--ink) }
.on-deep { fill: var(--card) }
.rule { stroke: var(--rule) }
.curve, .dots { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round }
.curve { stroke-width: 1.8 }
.dots { stroke-width: 4.5 }
.line0 { color: var(--blue) }
.line1 { color: var(--orange) }
.line2 { color: #2a9d78 }
.line3 { color: #b85fb0 }
.line4 { color: #b59a1a }
.line5 { color: var(--soft) }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: .1rem 1rem }
.legend span > i {
  display: inline-block; width: .75rem; height: .75rem; margin-right: .35rem;
  background: currentColor; vertical-align: -.05rem;
}
.legend span > .swatch { background: var(--well) }
.swatch i { display: block; height: 100% }
.ground { fill: var(--well) }
.rim { fill: var(--well); stroke: var(--soft) }
.links { fill: none; stroke: var(--soft); stroke-width: .6; opacity: .55 }
.points { fill: var(--blue) }
.name { fill: var(--ink); stroke: var(--well); stroke-width: 3; paint-order: stroke }
)css";

} // namespace winnow::runtime

#endif
