import { hasCode, type KeystoneError } from '@keystone/contracts';
import { field, type Html, hidden, html, type Page, type Visit } from '../pages/index.ts';
import { authenticationOptions } from './passkeys.ts';
import { hasSecondFactor } from './requirement.ts';
import type { Proof } from './verify.ts';

/** It sends the form that it is in, with the browser's answer as `passkey`. Enter presses a `submit` button. */
export function passkeyButton(label: string, options: object, type: 'button' | 'submit'): Html {
  return html`${hidden('passkey', '')}<button type="${type}" data-passkey="${JSON.stringify(options)}">${label}</button>
<p class="error" role="alert" hidden></p>`;
}

/** The end of a form that needs the person's second factor if they have one: a way to give it, and the form's button. */
export async function proofAndSubmit(visit: Visit, userId: string, label: string, autofocus = false): Promise<Html> {
  if (!(await hasSecondFactor(visit.db, userId))) return html`<button type="submit">${label}</button>`;
  const options = await authenticationOptions(visit, userId);
  const code = field(visit, {
    name: 'code',
    label: options ? 'Or a code' : 'Code',
    value: '',
    autocomplete: 'one-time-code',
    hint: 'The six digits from your authenticator app, or a recovery code.',
    optional: options !== undefined,
    autofocus: autofocus && !options,
  });
  return html`${options && passkeyButton('Use a passkey', options, 'button')}${code}
<button type="submit"${options && html` class="secondary"`}>${label}</button>`;
}

export function proofIn({ fields: { code, passkey } }: Visit): Proof {
  return { code, passkey };
}

function isMendable(error: unknown): error is KeystoneError {
  return hasCode(
    error,
    'auth.second_factor.required',
    'auth.second_factor.wrong',
    'auth.second_factor.throttled',
    'auth.passkey.refused',
    'second_factor.setup.expired',
    'second_factor.too_many',
    'second_factor.last',
    'second_factor.not_found',
  );
}

/** Shows the form again under what was wrong with the second factor. Any other error is thrown on. */
export async function askAgain(visit: Visit, error: unknown, page: () => Promise<Page>): Promise<Page> {
  if (!isMendable(error)) throw error;
  visit.reply.headers(error.headers);
  const said = error.code === 'auth.second_factor.required' ? 'Enter a code, or use a passkey.' : error.message;
  return { ...(await page()), error: said, status: error.status };
}
