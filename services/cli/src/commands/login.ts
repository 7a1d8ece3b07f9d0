import { CLI_CLIENT_ID, hasCode, KeystoneError, OAUTH_PATHS } from '@keystone/contracts';
import { Option } from 'commander';
import { type Credential, changeCredentials, readCredentials } from '../frame/credentials.ts';
import { action, askPassword, type Cli, type Commands, onTerminal, prompt, withPasswordFlags } from '../frame/index.ts';
import { postForm } from '../frame/oauth.ts';
import { clientFor, serverUrl, tokenFor } from '../frame/session.ts';
import { browserCommand, signInByBrowser } from './login/browser.ts';
import { signInByDevice } from './login/device.ts';
import { withCode } from './second-factor.ts';

interface LoginFlags {
  browser?: boolean;
  code?: string;
  device?: boolean;
  email?: string;
  organisation?: string;
  password?: string;
  passwordStdin?: boolean;
}

const PASSWORD_FLAGS = ['email', 'organisation', 'password', 'passwordStdin', 'code'] as const;

async function signInByPassword(url: string, flags: LoginFlags): Promise<Credential> {
  if (!flags.email && !onTerminal())
    throw new KeystoneError('cli.usage', 'There is no terminal to ask on, so pass --email.');
  const account = { email: flags.email ?? (await prompt('Email: ')), password: await askPassword(flags) };
  const api = clientFor(url);
  const loginTo = (organisation?: string): ReturnType<typeof api.login> =>
    withCode(flags.code, (code) => api.login({ ...account, organisation, code }));
  const { access_token, expires_in } = await loginTo(flags.organisation).catch(async (error: unknown) => {
    if (!hasCode(error, 'auth.organisation.required') || !onTerminal()) throw error;
    return loginTo(await prompt('Organisation: '));
  });
  return { access_token, expires_at: new Date(Date.now() + expires_in * 1000).toISOString() };
}

function signIn(url: string, flags: LoginFlags): Promise<Credential> {
  if (PASSWORD_FLAGS.some((name) => flags[name] !== undefined)) return signInByPassword(url, flags);
  return flags.browser || (!flags.device && browserCommand()) ? signInByBrowser(url) : signInByDevice(url);
}

async function login(cli: Cli, server: string | undefined, flags: LoginFlags): Promise<void> {
  const url = server ? serverUrl(server) : cli.url;
  const credential = await signIn(url, flags);
  await changeCredentials((credentials) => {
    credentials.current = url;
    credentials.servers[url] = credential;
  });
  const me = await clientFor(url, credential.access_token).getMe();
  cli.print({ ...me, url, expires_at: credential.expires_at }, `Signed in to ${url} as ${me.email}.`);
  const override = ['KEYSTONE_TOKEN', 'KEYSTONE_CLIENT_ID'].find((name) => process.env[name]);
  if (override) cli.note(`${override} is set, and is used in place of this sign-in until you unset it.`);
  if (process.env.KEYSTONE_URL && cli.url !== url)
    cli.note(`KEYSTONE_URL is set, so commands go to ${cli.url} until you unset it.`);
}

async function endOnServer(url: string, { access_token, refresh_token }: Credential): Promise<void> {
  if (!refresh_token) return clientFor(url, access_token).logout();
  const { error } = await postForm(url, OAUTH_PATHS.revocation, { client_id: CLI_CLIENT_ID, token: refresh_token });
  if (error) throw new KeystoneError('oauth.refused', `${url} answered ${error}.`);
}

async function logout(cli: Cli): Promise<void> {
  const { url } = cli;
  const kept = (await readCredentials()).servers[url];
  if (!kept) return cli.print({ url, signed_out: false }, `You have no sign-in to ${url} on this machine.`);
  await changeCredentials(({ servers }) => void delete servers[url]);
  await endOnServer(url, kept).catch((error: unknown) => {
    if (hasCode(error, 'auth.required')) return;
    cli.note('The sign-in is gone from this machine, but the server still holds it. See `keystone sign-in --help`.');
    throw error;
  });
  cli.print({ url, signed_out: true }, `Signed out of ${url}.`);
}

async function whoami(cli: Cli): Promise<void> {
  const me = await cli.api.getMe();
  const role = me.operator ? `${me.role} and operator` : me.role;
  const who = me.kind === 'person' ? `${me.name} <${me.email}>, ${role}` : `${me.name}, service account`;
  cli.print({ ...me, url: cli.url }, `${who} in ${me.organisation_name} at ${cli.url}`);
}

async function token(cli: Cli): Promise<void> {
  const access_token = await tokenFor(cli.url);
  cli.print({ access_token, url: cli.url }, access_token);
}

export function addLogin(keystone: Commands): void {
  withPasswordFlags(keystone.command('login', 'Sign in, and keep the credential in a file that only you can read'))
    .argument('[url]', 'the server (default: KEYSTONE_URL, the last one, or this machine)')
    .option('--email <email>', 'sign in with a password instead, for 12 hours')
    .option('--organisation <name>', 'where the email is in several')
    .option('--code <code>', 'with a password, a code from your authenticator app or a recovery code')
    .addOption(
      new Option('--browser', "use this machine's browser (the default on a desktop)").conflicts([
        ...PASSWORD_FLAGS,
        'device',
      ]),
    )
    .addOption(
      new Option('--device', 'show a code to enter in any browser (the default elsewhere)').conflicts([
        ...PASSWORD_FLAGS,
      ]),
    )
    .action(action(login));
  keystone.command('logout', 'End your sign-in').action(action(logout));
  keystone.command('whoami', 'Show who you are signed in as').action(action(whoami));
  keystone.command('token', 'Print your access token, for scripts').action(action(token));
}
