import { hasCode, KeystoneError } from '@keystone/contracts';
import { decryptEnvelope, encryptEnvelope, sha256 } from '@keystone/runtime';
import { asPerson } from '../account-holder.ts';
import { findUser, lockAccounts, type UserRow } from '../accounts.ts';
import {
  form,
  hidden,
  html,
  type Page,
  type PageHandler,
  readCookie,
  returnPath,
  setCookie,
  signInBrowser,
  signInPath,
  type Visit,
} from '../pages/index.ts';
import { allowPassword } from '../sso/requirement.ts';
import { enrolled, enrolmentForms, recoveryCodesPage } from './enrolment.ts';
import { insertFactor } from './factors.ts';
import { askAgain, proofAndSubmit, proofIn } from './fields.ts';
import { type Account, hasSecondFactor, RECENT_SECONDS, secondFactorRequired } from './requirement.ts';
import { verifySecondFactor, type Way } from './verify.ts';

export const SECOND_STEP_PATH = '/sign-in/verify';
const COOKIE = 'keystone_second_step';
const PURPOSE = 'second step';

/** A sign-in whose password was right. It is no session, and opens only the page below. */
interface Pending extends Account {
  method: string;
  /** So that a new password ends it. */
  password: string;
}

const fingerprint = ({ password_hash }: UserRow): string => sha256(password_hash ?? '');

/** Signs in a browser that has given its password, by `method`, or else sends it on to the second step. */
export async function signInWithPassword(
  visit: Visit,
  account: Account,
  method: string,
  return_to: string,
): ReturnType<PageHandler> {
  try {
    await signInBrowser(visit, account, method);
    return { redirect: return_to };
  } catch (error) {
    if (!hasCode(error, 'auth.second_factor.required', 'auth.second_factor.not_set_up')) throw error;
  }
  const { id, organisation_id } = account;
  const user = await findUser(visit.db, { ...visit.caller, organisation_id }, id);
  const pending: Pending = { id, organisation_id, method, password: fingerprint(user) };
  setCookie(visit, COOKIE, encryptEnvelope(visit.vault, PURPOSE, pending, RECENT_SECONDS), RECENT_SECONDS);
  return { redirect: `${SECOND_STEP_PATH}?${new URLSearchParams({ return_to })}` };
}

async function pendingSignIn(visit: Visit): Promise<{ user: UserRow; method: string } | undefined> {
  const pending = decryptEnvelope<Pending>(visit.vault, PURPOSE, readCookie(visit, COOKIE));
  if (!pending) return undefined;
  const user = await visit.db.selectFrom('users').selectAll().where('id', '=', pending.id).executeTakeFirst();
  if (!user || user.disabled || fingerprint(user) !== pending.password) return undefined;
  // A reset while the person waits on the page may leave nothing to ask for.
  if (!(await hasSecondFactor(visit.db, user.id)) && !(await secondFactorRequired(visit.db, user.organisation_id)))
    return undefined;
  await allowPassword(visit, user);
  return { user, method: pending.method };
}

async function stepPage(visit: Visit, user: UserRow): Promise<Page> {
  if (!(await hasSecondFactor(visit.db, user.id))) {
    const body = html`<p>Your organisation requires one with every password. Choose either for <strong>${user.email}</strong>.</p>
${await enrolmentForms(visit, user, SECOND_STEP_PATH)}`;
    return { title: 'Add a second factor', body };
  }
  const returnTo = hidden('return_to', returnPath(visit.fields.return_to));
  const body = html`<p>You are signing in as <strong>${user.email}</strong>.</p>
${form(visit, SECOND_STEP_PATH, html`${returnTo}${await proofAndSubmit(visit, user.id, 'Continue', true)}`)}
<p class="links">Lost them all? An administrator can reset your second factors.</p>`;
  return { title: 'Confirm that it is you', body };
}

/** A password adds only the first factor, so whoever else knows it cannot add theirs later. */
async function enrolFirst(visit: Visit, user: UserRow): Promise<{ way: Way; recovery_codes?: string[] | undefined }> {
  const factor = await enrolled(visit, user.id);
  const { recovery_codes } = await visit.db.transaction().execute(async (trx) => {
    await lockAccounts(trx, user.organisation_id);
    if (await hasSecondFactor(trx, user.id)) throw new KeystoneError('auth.second_factor.required');
    return insertFactor(trx, asPerson(visit.caller, user), factor);
  });
  return { way: factor.kind, recovery_codes };
}

/** Asks for the second factor or, of someone who must have one and has none, has them add it. */
export const secondStep: PageHandler = async (visit) => {
  const returnTo = returnPath(visit.fields.return_to);
  const pending = await pendingSignIn(visit);
  if (!pending) return { redirect: signInPath(returnTo) };
  const { user, method } = pending;
  if (visit.request.method === 'GET') return stepPage(visit, user);
  try {
    const verified = await verifySecondFactor(visit, user, proofIn(visit));
    const { way, recovery_codes } = verified
      ? { way: verified, recovery_codes: undefined }
      : await enrolFirst(visit, user);
    await signInBrowser(visit, user, method, way);
    setCookie(visit, COOKIE, '', 0);
    return recovery_codes ? recoveryCodesPage(recovery_codes, returnTo) : { redirect: returnTo };
  } catch (error) {
    return askAgain(visit, error, () => stepPage(visit, user));
  }
};
