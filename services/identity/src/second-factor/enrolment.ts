import { Name } from '@keystone/contracts';
import type { NewSecondFactor } from '@keystone/db';
import type { UserRow } from '../accounts.ts';
import { field, form, type Html, hidden, html, type Page, returnPath, type Visit } from '../pages/index.ts';
import { passkeyButton } from './fields.ts';
import { confirmPasskey, passkeysWork, registrationOptions } from './passkeys.ts';
import { confirmTotp, setUpTotp } from './totp.ts';

/** The forms that add a passkey or an authenticator app. Both are posted to `action`. */
export async function enrolmentForms(visit: Visit, user: UserRow, action: string): Promise<Html> {
  const [{ renderSVG }, { secret, uri, setup }] = await Promise.all([
    import('uqr'),
    setUpTotp(visit, user, visit.fields.setup),
  ]);
  const returnTo = hidden('return_to', returnPath(visit.fields.return_to));
  const name = field(visit, { name: 'name', label: 'Its name', hint: 'Such as “Work laptop”.', optional: true });
  const passkey = passkeysWork(visit)
    ? form(
        visit,
        action,
        html`${returnTo}${name}${passkeyButton('Add a passkey', await registrationOptions(visit, user), 'submit')}`,
      )
    : html`<p class="muted">Passkeys need this server to have a host name and https.</p>`;
  const code = field(visit, {
    name: 'code',
    label: 'The code that it shows',
    value: '',
    autocomplete: 'one-time-code',
  });
  return html`<h2>A passkey</h2>${passkey}
<h2>An authenticator app</h2>
<p>Scan this with the app, or type the key below it.</p>
<p class="key"><img src="data:image/svg+xml;base64,${btoa(renderSVG(uri, { border: 4 }))}" alt="QR code" width="200" height="200">
<code>${secret.replace(/.{4}(?=.)/g, '$& ')}</code></p>
${form(visit, action, html`${returnTo}${hidden('setup', setup)}${code}<button type="submit">Add the app</button>`)}`;
}

/** The factor that one of those forms sent. */
export function enrolled(visit: Visit, userId: string): Promise<NewSecondFactor> {
  const { setup, code = '', passkey = '', name } = visit.fields;
  return setup
    ? confirmTotp(visit, userId, { setup, code, name: 'Authenticator app' })
    : confirmPasskey(visit, userId, passkey, Name.safeParse(name?.slice(0, 200)).data ?? 'Passkey');
}

export function recoveryCodesPage(codes: string[], next: string): Page {
  const body = html`<p>If you lose your second factor, each of these signs you in once. Keep them somewhere safe. They are shown only now.</p>
<pre>${codes.join('\n')}</pre>
<a class="button secondary" download="keystone-recovery-codes.txt" href="data:text/plain,${encodeURIComponent(`${codes.join('\n')}\n`)}">Download</a>
<a class="button" href="${next}">I have saved them</a>`;
  return { title: 'Save your recovery codes', body };
}
