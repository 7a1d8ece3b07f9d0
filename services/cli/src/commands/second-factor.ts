import { hasCode, KeystoneError, SECOND_FACTORS_PATH } from '@keystone/contracts';
import { action, type Cli, type Commands, type NamedKind, onTerminal, prompt } from '../frame/index.ts';

const SECOND_FACTOR: NamedKind = {
  noun: 'second factor',
  missing: 'second_factor.not_found',
  candidates: async (api) =>
    (await api.listSecondFactors()).items.map(({ id, name, kind, created_at }) => ({
      id,
      names: [name],
      label: `${kind}, added ${created_at}`,
    })),
};

/** Makes a call and, on a terminal, makes it again with a code if the account has a second factor. */
export function withCode<Answer>(given: string | undefined, call: (code?: string) => Promise<Answer>): Promise<Answer> {
  return call(given).catch(async (error: unknown) => {
    if (!hasCode(error, 'auth.second_factor.required') || !onTerminal()) throw error;
    return call(await prompt('Code from your authenticator app, or a recovery code: '));
  });
}

function shownOnce(codes: string[]): string {
  return ['Keep these recovery codes somewhere safe. Each works once, and they are shown only now.', ...codes].join(
    '\n  ',
  );
}

async function add(cli: Cli, { name }: { name?: string }): Promise<void> {
  if (!onTerminal())
    throw new KeystoneError('cli.usage', `There is no terminal to ask on, so open ${cli.url}${SECOND_FACTORS_PATH}.`);
  const [{ renderUnicodeCompact }, { secret, uri, setup }] = await Promise.all([import('uqr'), cli.api.startTotp()]);
  cli.note(`${renderUnicodeCompact(uri)}\nScan this with your authenticator app, or type the key ${secret}.`);
  for (;;) {
    try {
      const added = await cli.api.addTotp({ setup, name, code: await prompt('The code that it shows: ') });
      return cli.print(added, added.recovery_codes ? `Added. ${shownOnce(added.recovery_codes)}` : 'Added.');
    } catch (error) {
      if (!hasCode(error, 'auth.second_factor.wrong')) throw error;
      cli.note(error.message);
    }
  }
}

const describe = ({ required }: { required: boolean }): string =>
  required ? 'Every password needs a second factor.' : 'A second factor is optional.';

export function addSecondFactor(keystone: Commands): void {
  const factors = keystone.group('second-factor', 'Protect passwords with a passkey or an authenticator app');
  factors
    .command('add', `Add an authenticator app. Passkeys are added in a browser, at ${SECOND_FACTORS_PATH}`)
    .option('--name <name>', 'what to call it')
    .action(action(add));
  factors.route('list', 'listSecondFactors', {
    columns: ['name', 'kind', ['last used', (one) => one.last_used_at], 'id'],
  });
  factors.route('remove <second-factor>', 'removeSecondFactor', {
    names: { second_factor_id: SECOND_FACTOR },
    confirm: 'Remove <second-factor>? It will no longer sign you in.',
    say: 'Removed <second-factor>.',
  });
  factors.route('recovery-codes', 'replaceRecoveryCodes', {
    confirm: 'Replace your recovery codes? The ones that you have stop working.',
    say: ({ recovery_codes }) => shownOnce(recovery_codes),
  });
  factors.route('reset <user>', 'resetSecondFactors', {
    confirm: 'Remove every second factor of <user>? Be sure that it is they who asked.',
    say: 'Removed the second factors of <user>, and ended their sign-ins.',
  });
  factors.route('policy', 'getSecondFactorPolicy', { say: describe });
  factors.route('missing', 'listPeopleWithoutSecondFactor', { columns: ['email', 'name', 'role'] });
  factors.route('require', 'setSecondFactorPolicy', {
    set: { required: true },
    confirm: 'Require a second factor? Every sign-in made with a password alone ends now, MCP clients’ too.',
    say: describe,
  });
  factors.route('optional', 'setSecondFactorPolicy', {
    summary: 'Let people who have no second factor sign in with a password alone',
    set: { required: false },
    say: describe,
  });
}
