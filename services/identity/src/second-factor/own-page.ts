import { SECOND_FACTORS_PATH as HERE, KeystoneError, type SecondFactor } from '@keystone/contracts';
import { findUser, type UserRow } from '../accounts.ts';
import {
  form,
  type Html,
  hidden,
  html,
  type Page,
  type PageHandler,
  signedInCaller,
  signInPath,
  type Visit,
} from '../pages/index.ts';
import { enrolled, enrolmentForms, recoveryCodesPage } from './enrolment.ts';
import { addFactor, factorsOf, removeSecondFactor, replaceRecoveryCodes } from './factors.ts';
import { askAgain } from './fields.ts';
import { signedInRecently } from './requirement.ts';

/** A button that first says what it will do, since neither of these changes can be undone. */
function confirming(visit: Visit, label: string, consequence: string, fields: Html): Html {
  const button = html`${fields}<button type="submit" class="secondary">Yes, ${label.toLowerCase()}</button>`;
  return html`<details><summary>${label}</summary><p class="hint">${consequence}</p>${form(visit, HERE, button)}</details>`;
}

function listed(visit: Visit, { id, kind, name, created_at }: SecondFactor): Html {
  return html`<dt>${kind === 'totp' ? 'App' : 'Passkey'}, added ${created_at.slice(0, 10)}</dt>
<dd>${name}${confirming(visit, 'Remove it', 'It will no longer sign you in.', hidden('remove', id))}</dd>`;
}

async function ownPage(visit: Visit, user: UserRow): Promise<Page> {
  const { items, recovery_codes_left: left } = await factorsOf(visit.db, user.id);
  const replace = (): Html =>
    confirming(visit, 'Replace them', 'The ones that you have stop working.', hidden('replace', 'codes'));
  const held =
    items.length > 0
      ? html`<dl>${items.map((factor) => listed(visit, factor))}<dt>Recovery codes</dt><dd>${left} left${replace()}</dd></dl>`
      : html`<p><strong>${user.email}</strong> signs in with a password alone. Adding a second factor ends your other sign-ins.</p>`;
  const body = html`${held}${await enrolmentForms(visit, user, HERE)}<p class="links"><a href="/">Back to Keystone</a></p>`;
  return { title: 'Your second factors', body };
}

async function change(visit: Visit): Promise<string[] | undefined> {
  const { remove, replace } = visit.fields;
  if (replace) return (await replaceRecoveryCodes(visit, {})).recovery_codes;
  if (!remove) return (await addFactor(visit, await enrolled(visit, visit.caller.id))).recovery_codes;
  await removeSecondFactor(visit, { second_factor_id: remove });
  return undefined;
}

/** Where a person adds and removes their own second factors. */
export const ownFactors: PageHandler = async (anonymous) => {
  const caller = await signedInCaller(anonymous);
  if (!caller) return { redirect: signInPath(HERE) };
  const visit = { ...anonymous, caller };
  const user = await findUser(visit.db, caller, caller.id);
  if (user.password_hash === null)
    throw new KeystoneError('password.not_set', 'Your identity provider decides whether you need a second factor.');
  if (!(await signedInRecently(visit.db, caller))) {
    const again = `${signInPath(HERE)}&${new URLSearchParams({ email: user.email })}`;
    const body = html`<p>To change your second factors, first sign in again with your password.</p><a class="button" href="${again}">Sign in again</a>`;
    return { title: 'Confirm that it is you', body };
  }
  if (visit.request.method === 'GET') return ownPage(visit, user);
  try {
    const codes = await change(visit);
    return codes ? recoveryCodesPage(codes, HERE) : { redirect: HERE };
  } catch (error) {
    return askAgain(visit, error, () => ownPage(visit, user));
  }
};
