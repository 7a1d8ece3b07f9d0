import { Email, Name, Password } from '@keystone/contracts';
import type { FastifyInstance } from 'fastify';
import type { Context } from '../context.ts';
import {
  field,
  form,
  type Html,
  hidden,
  html,
  type Page,
  type PageHandler,
  returnPath,
  servePage,
  type Visit,
} from '../pages/index.ts';
import { askAgain, proofAndSubmit, proofIn } from '../second-factor/fields.ts';
import { signInWithPassword } from '../second-factor/sign-in-pages.ts';
import { startPath } from '../sso/flow.ts';
import { ssoRequired } from '../sso/requirement.ts';
import { acceptInvitation, openInvitation } from './invitations.ts';
import { forgotPassword, resetAccount, useResetLink } from './reset.ts';

const PASSWORD_RULE = 'Use 8 to 1,024 characters.';

/** The email is shown so that a password manager saves the new password under it. */
function emailField(visit: Visit, value: string): Html {
  return field(visit, {
    name: 'email',
    label: 'Email',
    type: 'email',
    autocomplete: 'username',
    value,
    readonly: true,
  });
}

function passwordField(visit: Visit): Html {
  const options = { autocomplete: 'new-password', minLength: 8, hint: PASSWORD_RULE };
  return field(visit, { name: 'password', label: 'New password', type: 'password', ...options });
}

async function forgotPage(visit: Visit): Promise<Page> {
  const title = 'Reset your password';
  if (!visit.settings.smtpUrl) {
    const ask = html`Ask its operator to run <code>keystone reset-password</code> and give you the link.`;
    return { title, body: html`<p>This server sends no email. ${ask}</p>` };
  }
  const email = field(visit, {
    name: 'email',
    label: 'Email',
    type: 'email',
    autocomplete: 'username',
    autofocus: true,
  });
  return { title, body: form(visit, '/password/forgot', html`${email}<button type="submit">Email me a link</button>`) };
}

const forgot: PageHandler = async (visit) => {
  const email = Email.safeParse(visit.fields.email).data;
  if (!email) return { ...(await forgotPage(visit)), error: 'Enter your email address.', status: 400 };
  await forgotPassword(visit, { email });
  const body = html`<p>If <strong>${email}</strong> has an account, a link is on its way. It works for an hour.</p>`;
  return { title: 'Check your email', body };
};

/** Opening a link does not use it up, since mail scanners open links too. */
async function resetPage(visit: Visit): Promise<Page> {
  const { token = '' } = visit.fields;
  const { id, email, removes_second_factors } = await resetAccount(visit.db, token);
  const end = removes_second_factors
    ? html`<p class="hint">This also removes your second factors and recovery codes.</p><button type="submit">Set password</button>`
    : await proofAndSubmit(visit, id, 'Set password');
  const content = html`${hidden('token', token)}${emailField(visit, email)}${passwordField(visit)}${end}`;
  return { title: 'Choose a new password', body: form(visit, '/password/reset', content) };
}

const reset: PageHandler = async (visit) => {
  const password = Password.safeParse(visit.fields.password).data;
  if (!password) return { ...(await resetPage(visit)), error: PASSWORD_RULE, status: 400 };
  try {
    await useResetLink(visit, visit.fields.token ?? '', password, proofIn(visit));
  } catch (error) {
    return askAgain(visit, error, () => resetPage(visit));
  }
  const body = html`<p>You have been signed out everywhere, and your devices and API keys are revoked.</p><a class="button" href="/sign-in">Sign in</a>`;
  return { title: 'Your password is set', body };
};

async function invitationPage(visit: Visit): Promise<Page> {
  const { token = '' } = visit.fields;
  const { email, organisation_id, organisation_name } = await openInvitation(visit, token);
  const content = html`${hidden('token', token)}${emailField(visit, email)}
${field(visit, { name: 'name', label: 'Your name', autocomplete: 'name', autofocus: true })}
${!(await ssoRequired(visit.db, organisation_id)) && passwordField(visit)}
<button type="submit">Create account</button>`;
  return { title: `Join ${organisation_name}`, body: form(visit, '/invitation', content) };
}

const accept: PageHandler = async (visit) => {
  const { token = '' } = visit.fields;
  const { organisation_id } = await openInvitation(visit, token);
  const bySso = await ssoRequired(visit.db, organisation_id);
  const name = Name.safeParse(visit.fields.name).data;
  const password = bySso ? undefined : Password.safeParse(visit.fields.password).data;
  if (!name || !(password || bySso))
    return { ...(await invitationPage(visit)), error: name ? PASSWORD_RULE : 'Enter your name.', status: 400 };
  const user = await acceptInvitation(visit, { token, name, password });
  if (bySso) return { redirect: startPath({ organisation: organisation_id, email: user.email }) };
  return signInWithPassword(visit, user, 'invitation', returnPath(undefined));
};

export function mountLocalAccounts(app: FastifyInstance, context: Context): void {
  servePage(app, context, 'GET /password/forgot', forgotPage);
  servePage(app, context, 'POST /password/forgot', forgot);
  servePage(app, context, 'GET /password/reset', resetPage);
  servePage(app, context, 'POST /password/reset', reset);
  servePage(app, context, 'GET /invitation', invitationPage);
  servePage(app, context, 'POST /invitation', accept);
}
