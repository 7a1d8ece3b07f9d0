import { createHash } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import { type Html, html } from './html.ts';
import { PASSKEY_SCRIPT } from './passkey-script.ts';
import { STYLE } from './style.ts';

export interface Page {
  /** The heading, and the name of the tab. */
  title: string;
  body: Html;
  /** What went wrong, shown above the body. */
  error?: string;
  status?: number;
}

/**
 * A second click makes the browser abandon the first answer, and with it a code or link that works only once. A form can
 * be sent again after a few seconds, since the page stays when the answer opens another application.
 */
const SUBMIT_ONCE = html`let sent = 0;
addEventListener('submit', (event) => { if (Date.now() - sent < 5000) event.preventDefault(); else sent = Date.now(); });
addEventListener('pageshow', () => { sent = 0; });`;

const SCRIPT = html`${SUBMIT_ONCE}\n${PASSKEY_SCRIPT}`;

const hashOf = ({ text }: Html): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  // There is no `form-action`, because browsers apply it to the redirects after a post, which lead to clients and
  // identity providers.
  'content-security-policy': `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; img-src data:; base-uri 'none'; frame-ancestors 'none'`,
  // Under `no-referrer`, a form is posted with `Origin: null`, which the origin guard refuses.
  'referrer-policy': 'same-origin',
};

export function renderPage({ title, body, error }: Page): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<link rel="icon" href="data:,">
<title>${title} · Keystone</title>
<style>${STYLE}</style>
<script>${SCRIPT}</script>
</head>
<body>
<header><svg width="22" height="22" viewBox="0 0 24 24" aria-hidden="true"><path d="M2 4q10-4 20 0l-5 18q-5-2-10 0z"/></svg>Keystone</header>
<main>
<h1>${title}</h1>
${error && html`<p class="error" role="alert">${error}</p>`}
${body}
</main>
</body>
</html>`.text;
}

export function sendPage(reply: FastifyReply, page: Page): FastifyReply {
  return reply
    .code(page.status ?? 200)
    .headers(PAGE_HEADERS)
    .send(renderPage(page));
}
