import type { LeftBehind, Output } from '@keystone/contracts';
import { type Column, type Commands, details, statedPassword, table, withPasswordFlags } from '../frame/index.ts';

const LEFT_BEHIND: Column<LeftBehind>[] = [
  'kind',
  'name',
  ['left by', (one) => one.user_email ?? 'someone erased'],
  'id',
  'advice',
];

function handover({ taken, remaining }: Output<'takeOver'>): string {
  const parts = [
    taken.length > 0 && `Taken over:\n${table(taken, LEFT_BEHIND)}`,
    remaining.length > 0 &&
      `These still have no admin. Name one with --space-admin:\n${table(remaining, ['name', 'id'])}`,
  ];
  return parts.filter(Boolean).join('\n\n') || 'There was nothing to take over.';
}

export function addUser(keystone: Commands): void {
  const user = keystone.group('user', 'Manage people');
  withPasswordFlags(
    user.route('add <email>', 'createUser', {
      omit: ['password'],
      fill: async (_cli, { email = '', name }, flags) => ({
        name: name ?? email.split('@')[0],
        password: await statedPassword(flags),
      }),
      say: ({ email, role }, { password }) => `Added ${email} as ${role}${password ? '' : ', with no password'}.`,
    }),
  ).alias('create');
  user.route('list', 'listUsers', { columns: ['email', 'name', 'role', 'disabled', 'id'] });
  user.route('show <user>', 'getUser', {
    say: (one) => details({ ...one, groups: one.groups.map(({ name }) => name) }),
  });
  user.route('update <user>', 'updateUser', {
    summary: "Change a person's role or name",
    omit: ['disabled', 'operator'],
  });
  const only = { omit: ['role', 'name', 'disabled', 'operator'] } as const;
  user.route('disable <user>', 'updateUser', {
    ...only,
    summary: "Stop a person's sign-ins and devices, and keep their data",
    set: { disabled: true },
    say: 'Disabled <user>.',
  });
  user.route('enable <user>', 'updateUser', {
    ...only,
    summary: 'Let a disabled person sign in again',
    set: { disabled: false },
    say: 'Enabled <user>.',
  });
  user.route('left-behind [user]', 'listLeftBehind', { columns: LEFT_BEHIND });
  user.route('take-over [user]', 'takeOver', {
    rename: { principal_id: 'space-admin' },
    confirm: 'Take over? Whoever --space-admin names can then read all that the spaces hold.',
    say: handover,
  });
  user.route('make-operator <user>', 'updateUser', {
    ...only,
    summary: "Hand the operator's role to an owner",
    set: { operator: true },
    confirm: 'Make <user> the operator in your place?',
    say: '<user> is now the operator.',
  });
  user
    .route('remove <user>', 'deleteUser', { confirm: 'Erase <user> and their personal space?', say: 'Erased <user>.' })
    .alias('delete');
}
