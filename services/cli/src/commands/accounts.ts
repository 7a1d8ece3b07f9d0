import { allItems, createClient } from '@keystone/client';
import { KeystoneError, parseInput, RESET_LINK_PURPOSE, ResetLinkRequest } from '@keystone/contracts';
import type { Command } from 'commander';
import { type Commands, type NamedKind, onTerminal, outputOf, prompt, readSecret } from '../frame/index.ts';
import { withCode } from './second-factor.ts';

/** The proof goes straight to a server on this machine. */
const PROOF_SECONDS = 30;

const INVITATION: NamedKind = {
  noun: 'invitation',
  missing: 'invitation.not_found',
  candidates: async (api) =>
    (await allItems((cursor) => api.listInvitations({ cursor, all: true }))).map(({ id, email }) => ({
      id,
      names: [email],
      label: email,
    })),
};

const DELIVERY = {
  emailed: 'The link has been emailed to them.',
  failed: "The email could not be sent (see the server's log), so give them this link yourself.",
  none: 'Give them this link. It is shown once.',
};

async function askPasswords(): Promise<{ current_password: string; new_password: string }> {
  if (!onTerminal()) {
    const [current_password = '', new_password] = (await readSecret()).split(/\r?\n/);
    if (new_password) return { current_password, new_password };
    throw new KeystoneError('cli.usage', 'Give the current password and the new one on two lines of standard input.');
  }
  const current_password = await prompt('Current password: ', { hidden: true });
  const new_password = await prompt('New password: ', { hidden: true });
  if (new_password === (await prompt('New password again: ', { hidden: true })))
    return { current_password, new_password };
  throw new KeystoneError('cli.usage', 'The new passwords differ.');
}

async function resetPassword(
  email: string | undefined,
  { organisation, removeSecondFactors, ...flags }: Record<string, string>,
  command: Command,
): Promise<void> {
  const [{ localServer, readSettings }, { encryptEnvelope }] = await Promise.all([
    import('@keystone/host'),
    import('@keystone/runtime'),
  ]);
  const { url, vault } = await localServer(readSettings(process.env, flags));
  const asked = parseInput(ResetLinkRequest, { email, organisation, remove_second_factors: removeSecondFactors });
  const proof = encryptEnvelope(vault, RESET_LINK_PURPOSE, asked, PROOF_SECONDS);
  const link = await createClient({ url }).createResetLink({ proof });
  const output = outputOf(command);
  output.note(`This link sets a new password for ${link.email}. It works once, within an hour.`);
  if (removeSecondFactors) output.note('Using it also removes their second factors and recovery codes.');
  output.print(link, link.url);
}

export function addAccounts(keystone: Commands): void {
  const invitation = keystone.group('invitation', 'Invite people, who then choose their own password');
  invitation
    .route('create <email>', 'createInvitation', {
      say: ({ url, delivery }, _, cli) => {
        cli.note(DELIVERY[delivery]);
        return url;
      },
    })
    .alias('add');
  invitation.route('list', 'listInvitations', {
    summary: 'List unexpired invitations, by email',
    set: { all: true },
    columns: ['email', 'role', 'status', ['expires', (one) => one.expires_at], 'id'],
  });
  invitation
    .route('revoke <invitation>', 'deleteInvitation', {
      names: { invitation_id: INVITATION },
      say: 'Withdrew <invitation>.',
    })
    .alias('remove');

  keystone.route('change-password', 'changePassword', {
    summary: 'Change your password. The old and new ones are asked for, or read as two lines of standard input',
    omit: ['current_password', 'new_password'],
    fill: askPasswords,
    send: ({ api }, input) => withCode(input.code, (code) => api.changePassword({ ...input, code })),
    say: 'Your password is changed, and your other sign-ins have ended.',
  });
  keystone
    .command('reset-password [email]', "On the server's machine, print a reset link for a person, or else the operator")
    .option('--organisation <name>', 'its name or id, where the email is in several')
    .option('--remove-second-factors', 'for someone who has lost those too: using the link removes them')
    .option('--port <number>', 'the port that the server listens on (KEYSTONE_PORT, 4680)')
    .option('--data-dir <folder>', "the server's data folder (KEYSTONE_DATA_DIR, ~/.keystone/data)")
    .action(resetPassword);
}
