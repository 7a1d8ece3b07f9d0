import { hasCode, KeystoneError } from '@keystone/contracts';
import { decryptEnvelope, encryptEnvelope } from '@keystone/runtime';
import { asPerson } from '../account-holder.ts';
import { findUser } from '../accounts.ts';
import { verifyPassword } from '../login.ts';
import {
  field,
  form,
  html,
  type Page,
  type PageHandler,
  readCookie,
  returnPath,
  setCookie,
  signedInCaller,
  signInPath,
  type Visit,
} from '../pages/index.ts';
import { askAgain, proofAndSubmit, proofIn } from '../second-factor/fields.ts';
import { verifySecondFactor } from '../second-factor/verify.ts';
import { findConnection } from './connections.ts';
import { beginFlow, FLOW_SECONDS, startPath } from './flow.ts';
import { linkIdentity, type ProviderIdentity } from './identities.ts';

const COOKIE = 'keystone_sso_pending';
const PURPOSE = 'sso pending link';

/** An identity that the provider has vouched for, waiting for the password of the account that has its email. */
export interface PendingLink extends ProviderIdentity {
  user_id: string;
  organisation_id: string;
  email: string;
  return_to: string;
}

async function confirmPage(visit: Visit, { user_id, email, issuer }: PendingLink): Promise<Page> {
  const password = field(visit, {
    name: 'password',
    label: 'Keystone password',
    type: 'password',
    autocomplete: 'current-password',
    autofocus: true,
  });
  return {
    title: 'Link your account',
    body: html`<p><strong>${email}</strong> already has a Keystone account. Enter its password once, and from then on <strong>${new URL(issuer).host}</strong> signs you in.</p>
${form(visit, '/sso/confirm', html`${password}${await proofAndSubmit(visit, user_id, 'Link and sign in')}`)}
<p class="links"><a href="/password/forgot">Forgot it, or never had one?</a></p>`,
  };
}

export function askForPassword(visit: Visit, pending: PendingLink): Promise<Page> {
  setCookie(visit, COOKIE, encryptEnvelope(visit.vault, PURPOSE, pending, FLOW_SECONDS), FLOW_SECONDS);
  return confirmPage(visit, pending);
}

export const confirmLink: PageHandler = async (visit) => {
  const pending = decryptEnvelope<PendingLink>(visit.vault, PURPOSE, readCookie(visit, COOKIE));
  if (!pending) throw new KeystoneError('sso.expired');
  const { user_id, organisation_id: organisation, email, return_to } = pending;
  try {
    const { id } = await verifyPassword(visit, { email, password: visit.fields.password ?? '', organisation });
    if (id !== user_id) throw new KeystoneError('auth.login.failed');
    await verifySecondFactor(visit, { id, organisation_id: organisation }, proofIn(visit));
  } catch (error) {
    if (!hasCode(error, 'auth.login.failed')) return askAgain(visit, error, () => confirmPage(visit, pending));
    return { ...(await confirmPage(visit, pending)), error: 'That is not the password of this account.', status: 400 };
  }
  const user = await findUser(visit.db, { ...visit.caller, organisation_id: organisation }, user_id);
  await visit.db.transaction().execute((trx) => linkIdentity(trx, asPerson(visit.caller, user), pending, 'password'));
  setCookie(visit, COOKIE, '', 0);
  // The sign-in starts again, and now matches by subject. The provider has just seen the person, so it asks nothing.
  return { redirect: startPath({ organisation, return_to }) };
};

/** Links the signed-in person's account, whatever their email at the provider. Posting the form is their consent. */
export const linkOwnAccount: PageHandler = async (visit) => {
  const caller = await signedInCaller(visit);
  if (!caller) return { redirect: signInPath('/sso/link') };
  const connection = await findConnection(visit.db, caller.organisation_id);
  if (visit.request.method === 'POST')
    return {
      redirect: await beginFlow(visit, connection, { link_user_id: caller.id, return_to: returnPath(undefined) }),
    };
  const { email } = await findUser(visit.db, caller, caller.id);
  return {
    title: 'Link your account',
    body: html`<p>Whoever you sign in as at <strong>${new URL(connection.issuer).host}</strong> will open the Keystone account <strong>${email}</strong>.</p>
${form(visit, '/sso/link', html`<button type="submit">Continue</button>`)}`,
  };
};
