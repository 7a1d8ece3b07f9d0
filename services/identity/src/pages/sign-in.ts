import { hasCode, type KeystoneError, routes, SECOND_FACTORS_PATH } from '@keystone/contracts';
import type { FastifyInstance } from 'fastify';
import { findUser } from '../accounts.ts';
import type { Context } from '../context.ts';
import { checkPassword } from '../login.ts';
import { ownFactors } from '../second-factor/own-page.ts';
import { SECOND_STEP_PATH, secondStep, signInWithPassword } from '../second-factor/sign-in-pages.ts';
import { returnPath, signedInCaller } from './browser-session.ts';
import { field, form, hidden } from './form.ts';
import type { Page } from './frame.ts';
import { type Html, html } from './html.ts';
import { type PageHandler, servePage, type Visit } from './visit.ts';

async function signInPage(visit: Visit, askOrganisation = Boolean(visit.fields.organisation)): Promise<Page> {
  const { email = '' } = visit.fields;
  const return_to = returnPath(visit.fields.return_to);
  const content = html`${hidden('return_to', return_to)}
${field(visit, { name: 'email', label: 'Email', type: 'email', autocomplete: 'username', autofocus: !email })}
${field(visit, { name: 'password', label: 'Password', type: 'password', autocomplete: 'current-password', autofocus: !!email })}
${askOrganisation && field(visit, { name: 'organisation', label: 'Organisation', autocomplete: 'organization' })}
<button type="submit">Sign in</button>`;
  return {
    title: 'Sign in',
    body: html`${form(visit, '/sign-in', content)}
<a class="button secondary" href="/sso/start?${String(new URLSearchParams({ email, return_to }))}">Use single sign-on</a>
<p class="links"><a href="/password/forgot">Forgot your password?</a></p>`,
  };
}

async function refused(visit: Visit, { code, message, status, headers }: KeystoneError): Promise<Page> {
  visit.reply.headers(headers);
  // A 401 would oblige the answer to name an HTTP authentication scheme.
  if (code !== 'auth.organisation.required')
    return { ...(await signInPage(visit)), error: message, status: status === 401 ? 400 : status };
  const error = 'This email is in several organisations. Enter the name of the one to sign in to.';
  return { ...(await signInPage(visit, true)), error, status };
}

const signIn: PageHandler = async (visit) => {
  const { email, password, organisation, return_to } = visit.fields;
  const typed = routes.login.input.safeParse({ email, password, organisation: organisation?.trim() || undefined });
  if (!typed.success)
    return { ...(await signInPage(visit)), error: 'Enter your email address and password.', status: 400 };
  try {
    return await signInWithPassword(visit, await checkPassword(visit, typed.data), 'password', returnPath(return_to));
  } catch (error) {
    if (!hasCode(error, 'auth.login.failed', 'auth.login.throttled', 'auth.sso.required', 'auth.organisation.required'))
      throw error;
    return refused(visit, error);
  }
};

const signedIn: PageHandler = async (visit) => {
  const caller = await signedInCaller(visit);
  if (!caller) return { redirect: '/sign-in' };
  const { email } = await findUser(visit.db, caller, caller.id);
  return {
    title: 'You are signed in',
    body: html`<p>This browser is signed in as <strong>${email}</strong>.</p><a class="button" href="/">Open Keystone</a>`,
  };
};

/** `purposeOf` says what waits at the path that the person will return to. It is shown above the form. */
export function mountSignIn(
  app: FastifyInstance,
  context: Context,
  purposeOf: (returnTo: string) => Promise<Html | undefined>,
): void {
  const withPurpose =
    (handler: PageHandler): PageHandler =>
    async (visit) => {
      const page = await handler(visit);
      if ('redirect' in page) return page;
      return { ...page, body: html`${await purposeOf(returnPath(visit.fields.return_to))}${page.body}` };
    };
  servePage(app, context, 'GET /sign-in', withPurpose(signInPage));
  servePage(app, context, 'POST /sign-in', withPurpose(signIn));
  servePage(app, context, 'GET /sign-in/done', signedIn);
  for (const method of ['GET', 'POST'] as const) {
    servePage(app, context, `${method} ${SECOND_STEP_PATH}`, secondStep);
    servePage(app, context, `${method} ${SECOND_FACTORS_PATH}`, ownFactors);
  }
}
