export const STYLE: string = `
:root {
  --page: #f4f5f7; --card: #fff; --well: #f1f3f6; --line: #d9dde3; --edge: #7d8694;
  --text: #1b212b; --quiet: #535d6b; --link: #1a56c4; --solid: #1a56c4;
  --good: #11602f; --good-back: #dff4e5; --warn: #744700; --warn-back: #fdf0cf;
  --bad: #a51d1d; --bad-back: #fde6e4; --busy: #1749a3; --busy-back: #e1ebfd;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191e26; --well: #11151b; --line: #2f3743; --edge: #748092;
    --text: #e5e9ef; --quiet: #a3adbb; --link: #8db6ff; --solid: #2a66d9;
    --good: #86dfa4; --good-back: #14301f; --warn: #f2cb76; --warn-back: #372b0e;
    --bad: #ffa59d; --bad-back: #3f1a18; --busy: #a3c4ff; --busy-back: #172947;
  }
}
* { box-sizing: border-box; }
[hidden], .problem:empty, .count:empty, .answers:empty, .quiet:empty { display: none !important; }
body { margin: 0; background: var(--page); color: var(--text); font: 16px/1.5 system-ui, sans-serif; }
main, .bar { max-width: 64rem; margin: 0 auto; padding: 0 1rem; }
main { padding-block: 1.5rem 3rem; overflow-wrap: anywhere; }
h1 { font-size: 1.4rem; margin: 0 0 1rem; }
h2 { font-size: 1.05rem; margin: 2rem 0 .5rem; }
h3, label, dt, th { font-size: .85rem; font-weight: 600; color: var(--quiet); }
h3 { margin: 1rem 0 .25rem; }
p { margin: 0; }
a { color: var(--link); }
strong { color: var(--text); font-weight: 600; }
time { white-space: nowrap; font-variant-numeric: tabular-nums; }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px; }
[tabindex="-1"]:focus { outline: none; }
.quiet { color: var(--quiet); }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }

header { background: var(--card); border-bottom: 1px solid var(--line); }
.bar { display: flex; flex-wrap: wrap; align-items: center; column-gap: 1.5rem; }
.brand { display: flex; align-items: center; gap: .45rem; min-height: 3.4rem; font-weight: 700; }
nav { display: flex; align-self: stretch; }
nav a { display: flex; align-items: center; justify-content: center; gap: .4rem; min-height: 2.75rem;
  padding: 3px 1rem 0; border-bottom: 3px solid transparent; color: var(--quiet);
  font-weight: 600; text-decoration: none; outline-offset: -3px !important; }
nav a:hover, nav a[aria-current="page"] { color: var(--text); }
nav a[aria-current="page"] { border-color: var(--link); }
.count { padding: 0 .45rem; border-radius: 1rem; font-size: .8rem; color: var(--busy); background: var(--busy-back); }
.count.urgent { color: #fff; background: #b93a0c; }
.account { display: flex; flex: 1; min-width: 0; align-items: center; justify-content: end; gap: .75rem; }
.account button { min-height: 2.1rem; padding: 0 .75rem; font-size: .85rem; }
#who { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--quiet); }
#trouble:not(:empty) { position: fixed; inset: auto 0 0; z-index: 1; padding: .75rem 1rem; text-align: center;
  color: var(--bad); background: var(--bad-back); border-top: 2px solid; }

button, .button, input, select { min-height: 2.75rem; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit; }
button, .button { display: inline-flex; align-items: center; justify-content: center; padding: 0 1.25rem;
  font-weight: 600; white-space: nowrap; text-decoration: none; cursor: pointer; }
button:hover, .button:hover { filter: brightness(.94); }
button:disabled { opacity: .6; cursor: default; }
.primary { border-color: var(--solid); background: var(--solid); color: #fff; }
.danger { border-color: var(--bad); color: var(--bad); }
input, select { width: 100%; padding: 0 .65rem; }
label { display: block; margin-bottom: .15rem; }

.cards { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; }
.card { padding: 1.25rem; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.request { border-left: 4px solid var(--line); }
.request[data-state="pending"] { border-left-color: #d9820b; }
.head { display: flex; flex-wrap: wrap; align-items: center; gap: .25rem .75rem; margin-bottom: .25rem; }
.head h2 { margin: 0; font-size: 1.2rem; }
.id { margin-left: auto; font: .8rem/1.5rem var(--mono); color: var(--quiet); }
.badge { padding: .1rem .55rem; border-radius: 1rem; font-size: .8rem; font-weight: 600; white-space: nowrap; }
.good { color: var(--good); background: var(--good-back); }
.warn { color: var(--warn); background: var(--warn-back); }
.busy { color: var(--busy); background: var(--busy-back); }
.bad, .problem { color: var(--bad); background: var(--bad-back); }
.problem, .chain { padding: .6rem .9rem; border-radius: 6px; }
.problem { margin: .75rem 0; }
.chain strong { color: inherit; }

dl { display: grid; gap: .4rem; margin: 1rem 0; }
dl div { display: grid; grid-template-columns: 8rem minmax(0, 1fr); align-items: baseline; column-gap: .75rem; }
dd, pre { margin: 0; font: .875rem/1.5 var(--mono); white-space: pre-wrap; }
/* Left to right whatever the script, and clipped so that stacked accents cover no other line. */
dd { overflow: hidden; direction: ltr; unicode-bidi: bidi-override; }
dd p { min-height: 1.5em; padding-left: 2ch; text-indent: -2ch; white-space: break-spaces; }
.lead dd, .output { padding: .65rem .8rem; background: var(--well); border: 1px solid var(--line); border-radius: 6px; }
.lead dd { font-size: .95rem; font-weight: 600; }
.output { max-height: 20rem; overflow: auto; }
summary { padding: .4rem 0; color: var(--quiet); cursor: pointer; }
details:first-of-type { margin-top: 1rem; }
.foot { margin-top: 1rem; padding-top: 1rem; border-top: 1px solid var(--line); }
.answers { margin: 0 0 .4rem; padding: 0; list-style: none; }
.outcome:not(:empty) + .controls { margin-top: .75rem; }
.controls { display: flex; flex-wrap: wrap; align-items: end; justify-content: end; gap: .75rem; }
.controls .field { flex: 1 1 16rem; }
.controls p { align-self: center; }
.controls button { min-width: 7.5rem; }
.empty { padding: 3rem 1rem; text-align: center; color: var(--quiet); border: 1px dashed var(--edge); border-radius: 10px; }
.empty strong { font-size: 1.1rem; }
.back { display: inline-block; margin-bottom: .5rem; }
.past { margin: 0; padding-block: .25rem; list-style: none; }
.past li { display: flex; flex-wrap: wrap; align-items: baseline; gap: .1rem .6rem; padding: .6rem 0; }
.past li + li, tbody tr { border-top: 1px solid var(--line); }
.past time { margin-left: auto; font-size: .875rem; color: var(--quiet); }
.sign-in { max-width: 25rem; margin: 6vh auto 0; padding: 1.75rem; }
.sign-in h1 { margin-bottom: .25rem; }
.sign-in .button, .sign-in button { width: 100%; margin-top: 1rem; }
.sign-in form { margin-top: .75rem; }
.or { margin-top: .75rem; text-align: center; }

.verdict { display: flex; flex-wrap: wrap; gap: .75rem; margin-bottom: 1rem; }
.verdict > :first-child { flex: 1 1 18rem; }
.filters { display: grid; grid-template-columns: repeat(5, 1fr) auto; align-items: end; gap: .75rem; margin-bottom: 1rem; }
table.card { width: 100%; padding: 0; border-collapse: collapse; font-size: .925rem; }
th, td { padding: .6rem .9rem; text-align: left; }
th { white-space: nowrap; }
.more { display: flex; align-items: center; justify-content: space-between; margin-top: .75rem; }

@media (max-width: 44rem) {
  nav { order: 1; flex: 1 0 100%; }
  nav a { flex: auto; padding-inline: .25rem; }
  main { padding-inline: .75rem; }
  .card { padding-inline: 1rem; }
  dl { gap: .6rem; }
  dl div { grid-template-columns: minmax(0, 1fr); row-gap: .15rem; }
  .controls button { flex: 1; }
  .filters { grid-template-columns: 1fr 1fr; gap: .5rem .75rem; }
  thead { display: none; }
  table.card, tbody { display: block; }
  tbody tr { display: flex; flex-wrap: wrap; justify-content: space-between; padding: .7rem 1rem; }
  tbody tr:first-child { border: 0; }
  td { padding: 0; }
  td:first-child { font-weight: 600; }
  td:nth-child(n+3) { flex: 1 0 100%; font-size: .875rem; }
  td:nth-child(n+3)::before { content: attr(data-label); display: inline-block; width: 6.5rem; color: var(--quiet); }
  td:empty { display: none; }
}
`;
