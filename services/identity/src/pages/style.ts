import { html } from './html.ts';

/** The style is inline, so that a page is one request. The content security policy allows it by its hash. */
export const STYLE = html`
:root {
  color-scheme: light dark;
  --page: #f5f5f2; --card: #fff; --text: #1c2024; --muted: #5b636b; --line: #dcdedb; --edge: #868d93; --well: #f5f6f4;
  --accent: #1f5f57; --on-accent: #fff; --bad: #a3261c; --bad-well: #fdf0ee; --good-well: #eaf5f1;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111416; --card: #1a1e21; --text: #e9ecee; --muted: #a0a9b0; --line: #2e3439; --edge: #6c757c; --well: #22272b;
    --accent: #74cbbb; --on-accent: #0c1f1c; --bad: #ffa69c; --bad-well: #35201e; --good-well: #1a2f2b;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; padding: clamp(1.25rem, min(8vh, 6vw), 6rem) 1rem 2rem; background: var(--page); color: var(--text);
  font: 1rem/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere;
}
header, main { max-width: 26rem; margin: 0 auto; }
header { display: flex; gap: .5rem; align-items: center; justify-content: center; margin-bottom: 1.5rem; font-weight: 600; }
header svg { fill: var(--accent); }
main { padding: clamp(1.25rem, 6vw, 2rem); background: var(--card); border: 1px solid var(--line); border-radius: .875rem; }
main > :last-child { margin-bottom: 0; }
h1 { margin: 0 0 1rem; font-size: 1.375rem; line-height: 1.25; letter-spacing: -.01em; }
h2 { margin: 1.75rem 0 .5rem; font-size: 1.0625rem; }
p, ul, dl { margin: 0 0 1rem; }
ul { padding-left: 1.25rem; }
a { color: var(--accent); text-underline-offset: .15em; }
code, pre { font: .9em ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
label { display: block; margin: 1rem 0 .375rem; font-size: .875rem; font-weight: 600; }
input, button, .button { width: 100%; min-height: 2.75rem; padding: .5625rem .75rem; border-radius: .5rem; font: inherit; }
input { border: 1px solid var(--edge); background: var(--card); color: inherit; }
input[readonly] { border-color: var(--line); background: var(--well); }
button, .button {
  display: block; margin-top: 1.5rem; border: 1px solid var(--accent); background: var(--accent); color: var(--on-accent);
  font-weight: 600; text-align: center; text-decoration: none; cursor: pointer;
}
button:hover, .button:hover { filter: brightness(1.08); }
.secondary { margin-top: .625rem; border-color: var(--edge); background: none; color: inherit; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
input:focus-visible { outline-offset: -1px; }
.muted, .hint, .links, dt { color: var(--muted); font-size: .875rem; }
.hint { margin: .375rem 0 0; }
.links { margin-top: 1.25rem; text-align: center; }
.error, .notice, dl { padding: .75rem 1rem; border-radius: .5rem; font-size: .9375rem; }
.error { background: var(--bad-well); color: var(--bad); }
.notice { background: var(--good-well); }
dl { background: var(--well); }
button + .error { margin-top: .75rem; }
pre { padding: .75rem 0; border-radius: .5rem; background: var(--well); line-height: 1.7; text-align: center; }
summary { color: var(--accent); font-size: .875rem; cursor: pointer; }
.key { text-align: center; }
.key img { display: block; margin: 0 auto .5rem; }
dd { margin: 0; }
dd + dt { margin-top: .5rem; }
`;
