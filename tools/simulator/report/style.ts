/** The series' colours are Okabe and Ito's, which colour-blind readers can tell apart. */
export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --panel: #f3f5f8; --line: #dfe2e8; --text: #1a1e26; --muted: #5c6575;
  --accent: #1c47a8; --wash: #e9effc; --warning: #fff4de; --bad: #b3261e; }
@media (prefers-color-scheme: dark) {
  :root { --page: #13161c; --panel: #1c2029; --line: #313744; --text: #e4e7ed; --muted: #9ba4b5;
    --accent: #8db1ff; --wash: #202c47; --warning: #362c16; --bad: #ff8d85; }
}
* { box-sizing: border-box; margin: 0; print-color-adjust: exact; }
body { font: 100%/1.5 system-ui, sans-serif; color: var(--text); background: var(--page); overflow-wrap: anywhere; }
main { max-width: 1120px; margin: auto; padding: 32px clamp(16px, 3vw, 32px) 64px; }
h1 { font-size: clamp(1.5rem, 4vw, 2rem); line-height: 1.2; }
h2 { font-size: 1.3rem; }
h3 { font-size: 1rem; margin: 28px 0 6px; }
h4, small, .note, .legend, figcaption span, header p { color: var(--muted); }
h4, .note, .legend, figcaption, table, ol, .bars { font-size: 0.875rem; }
section { margin-top: 44px; }
p { max-width: 80ch; margin-top: 8px; }
.advice, .warnings { margin-top: 24px; padding: 16px 20px; border-radius: 8px; background: var(--wash); }
.warnings { background: var(--warning); }
summary { margin-top: 20px; cursor: pointer; color: var(--accent); }

.scroll { overflow-x: auto; }
table { border-collapse: collapse; min-width: min(100%, 640px); font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: 4px 12px; text-align: right; border-bottom: 1px solid var(--line); }
th:first-child { position: sticky; left: 0; padding-left: 0; text-align: left; background: var(--page); }
thead th { color: var(--muted); font-weight: 500; }

.maps, .charts { display: grid; gap: 20px 28px; margin-top: 16px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 300px), 1fr)); }
.charts.wide { grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); }
figcaption { margin-bottom: 6px; }
figcaption span { float: right; margin-left: 12px; }
.map { display: flex; gap: 6px; clear: both; }
.map div { flex: 1; min-width: 0; }
.map svg { display: block; width: 100%; height: 96px; fill: var(--accent); background: var(--panel); }
.map rect { opacity: 0; }
.map rect:hover { opacity: 0.4; fill: var(--bad); }
.map small { display: block; text-align: center; }

.legend { display: flex; flex-wrap: wrap; gap: 4px 18px; max-width: none; }
.legend i { display: inline-block; width: 14px; height: 12px; vertical-align: -1px; background: var(--series, var(--accent)); }
.legend i.idle { background: var(--panel); outline: 1px solid var(--line); }
.legend i.ideal { height: 6px; vertical-align: 3px; background: none; border-bottom: 2px dotted var(--muted); }
.series-0 { --series: #0072b2; } .series-1 { --series: #e69f00; } .series-2 { --series: #009e73; }
.series-3 { --series: #d55e00; } .series-4 { --series: #cc79a7; } .series-5 { --series: #56b4e9; }
.chart { width: 100%; font-size: 12px; fill: var(--muted); }
.chart circle { fill: var(--series); }
.chart path { fill: none; }
.chart .grid { stroke: var(--line); }
.chart .ideal { stroke: var(--muted); stroke-dasharray: 2 4; }
.chart .line { stroke: var(--series); stroke-width: 2; }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr 3em; gap: 2px 10px; align-items: center; }
.bars div { background: var(--panel); }
.bars i { display: block; height: 12px; background: var(--series); }

.pair { margin-top: 12px; padding: 12px 16px; border: 1px solid var(--line); border-radius: 8px; }
.pair .charts { margin-top: 0; clear: both; }
ol { padding: 0; counter-reset: rank; }
li { display: flex; gap: 8px; counter-increment: rank; }
li::before { content: counter(rank); flex: 0 0 1.4em; text-align: right; color: var(--muted); }
li span { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
li code { color: var(--muted); margin-right: 4px; }
li small { align-self: center; }
li.lost small, li.new small { color: var(--bad); font-weight: 600; }
`;
