import { allItems } from '@keystone/client';
import type { Output, PairEntry, Party, Request } from '@keystone/contracts';
import {
  action,
  type Column,
  type Commands,
  cell,
  counted,
  follow,
  type NamedKind,
  type RouteCommand,
} from '../frame/index.ts';

export const by: Column<{ author: Party | null }> = ['by', ({ author }) => author?.name];
export const to: Column<{ to: Party[] }> = ['to', (one) => one.to.map(({ name }) => name).join(', ')];

export async function remoteHere(): Promise<string | undefined> {
  const { checkoutAt } = await import('@keystone/endpoint-agent/checkout');
  return (await checkoutAt('.'))?.remote;
}

/** This checkout's repository, unless a space or another repository is named. */
async function orThisCheckout(
  _cli: unknown,
  { space_id, repo_url }: Partial<Request<'listClaims'>>,
): Promise<{ repo_url?: string }> {
  return space_id || repo_url ? {} : { repo_url: await remoteHere() };
}

const PERSONAL = 'It is in your personal space, where only you find it. Name a --space to share one.';

function addMemory(keystone: Commands): void {
  const memory = keystone.group('memory', 'Save facts and decisions for later retrievals');
  memory.route('save <text...>', 'saveMemory', {
    rename: { cites: 'cite' },
    say: ({ id, level, similar }) =>
      [
        `Saved the memory ${id}.`,
        ...(level === 'personal' ? [PERSONAL] : []),
        ...similar.map((other) => `It is much like ${other.id}: ${cell(other.text)}`),
      ].join('\n'),
  });
  memory.route('list', 'listMemories', { columns: ['id', 'version', by, 'level', 'status', 'possibly_stale', 'text'] });
  memory.route('show <memory>', 'getMemory');
  memory.route('update <memory>', 'updateMemory', { rename: { cites: 'cite', version: 'from-version' } });
  memory.route('restore <memory>', 'restoreMemory', { say: '<memory> is current again.' });
  memory.route('forget <memory>', 'forgetMemory', { say: 'Forgot <memory>.' });
}

function addHandoff(keystone: Commands): void {
  const handoff = keystone.group('handoff', 'Pass unfinished work on, and take it up');
  handoff.route('create <summary...>', 'createHandoff', {
    rename: { next_steps: 'next-step' },
    fill: async (_, { repo_url }) => ({ repo_url: repo_url ?? (await remoteHere()) }),
    say: ({ id }) => `Created the handoff ${id}.`,
  });
  handoff.route('list', 'listHandoffs', {
    columns: ['id', by, to, 'status', ['declined by', (one) => one.declined_by.map(({ name }) => name)], 'summary'],
  });
  handoff.route('show <handoff>', 'getHandoff');
  handoff.route('update <handoff>', 'updateHandoff', { rename: { next_steps: 'next-step', version: 'from-version' } });
  handoff.route('accept <handoff>', 'acceptHandoff', {
    omit: ['format'],
    say: ({ summary, next_steps, branch, context }) =>
      [summary, ...next_steps.map((step) => `- ${step}`), branch ? `Branch: ${branch}` : [], '', context.context]
        .flat()
        .join('\n')
        .trimEnd(),
  });
  handoff.route('context <handoff>', 'getHandoffContext', {
    omit: ['format'],
    say: ({ context, notices }) => context.trimEnd() || notices.map(({ message }) => message).join('\n'),
  });
  handoff.route('decline <handoff>', 'declineHandoff', { say: 'Declined <handoff>.' });
  handoff.route('complete <handoff>', 'completeHandoff', { say: 'Completed <handoff>.' });
  handoff.route('reopen <handoff>', 'reopenHandoff', { say: ({ status }) => `The handoff is ${status}.` });
  handoff.route('release <handoff>', 'releaseHandoff', { say: ({ status }) => `The handoff is ${status}.` });
  handoff.route('remove <handoff>', 'deleteHandoff', {
    confirm: 'Delete the handoff <handoff>?',
    say: 'Deleted <handoff>.',
  });
}

function claimed({ id, expires_at, overlaps }: Output<'createClaim'>): string {
  const others = overlaps.map(
    ({ author, task, paths }) => `It overlaps ${cell(author?.name)}: ${cell(task)} (${paths.join(', ')})`,
  );
  return [`The claim ${id} lasts until ${expires_at}.`, ...others].join('\n');
}

function addClaim(keystone: Commands): void {
  const claim = keystone.group('claim', 'Say what you are working on, and see who else is');
  claim.route('add <task...>', 'createClaim', { rename: { paths: 'path' }, fill: orThisCheckout, say: claimed });
  claim.route('list', 'listClaims', {
    columns: ['id', by, 'task', 'paths', 'expires_at', ['overlaps', (one) => one.overlaps.map(({ task }) => task)]],
  });
  claim.route('show <claim>', 'getClaim');
  claim.route('update <claim>', 'updateClaim', { rename: { paths: 'path', version: 'from-version' }, say: claimed });
  claim.route('renew <claim>', 'renewClaim', { say: claimed });
  claim.route('release <claim>', 'releaseClaim', { say: 'Released <claim>.' });
}

function addPresence(keystone: Commands): void {
  const presence = keystone.group('presence', 'See who is active in a space');
  const say = ({ visible }: { visible: boolean }): string => `Your presence is ${visible ? 'shown' : 'turned off'}.`;
  presence.route('list <space>', 'listPresence', {
    columns: [['who', ({ who }) => who?.name], 'agent', 'client', 'activity', 'seen_at'],
  });
  presence.route('announce <space>', 'announcePresence', { say });
  presence.route('withdraw <space>', 'withdrawPresence');
  presence.route('status', 'getPresenceSetting', { say });
  presence.route('on', 'setPresenceSetting', { summary: 'Show your presence', set: { visible: true }, say });
  presence.route('off', 'setPresenceSetting', {
    summary: "Hide your presence, and your agents'",
    set: { visible: false },
    say,
  });
}

const LENS: NamedKind = {
  noun: 'lens',
  missing: 'lens.not_found',
  candidates: async (api) =>
    (await allItems((cursor) => api.listLenses({ cursor }))).map(({ id, name, author }) => ({
      id,
      names: [name],
      label: `by ${author?.name}`,
    })),
};

function addLens(keystone: Commands): void {
  const lens = keystone.group('lens', 'Save and share scopes for retrieval');
  const rename = { space_ids: 'search-space', paths: 'path', languages: 'language', pinned: 'pin' };
  const names = { lens_id: LENS };
  lens.route('create <name>', 'createLens', { rename, say: ({ id, name }) => `Created the lens ${name} (${id}).` });
  lens.route('list', 'listLenses', {
    columns: ['name', by, ['spaces', (one) => counted(one.space_ids.length, 'space')], 'paths', 'version', 'id'],
  });
  lens.route('show <lens>', 'getLens', { names });
  lens.route('update <lens>', 'updateLens', { names, rename: { ...rename, version: 'from-version' } });
  lens.route('remove <lens>', 'deleteLens', { names, confirm: 'Delete the lens <lens>?', say: 'Deleted <lens>.' });
}

function sayEntry({ position, author, type, text, context }: PairEntry): string {
  const said = `${position}. ${cell(author?.name)}${type === 'retrieval' ? ' asked' : ''}: ${text}`;
  // The text is indented, so that it cannot pass for another entry.
  return [said, context?.context.trimEnd() || []].flat().join('\n').replaceAll('\n', '\n   ');
}

function addPair(keystone: Commands): void {
  const pair = keystone.group('pair', 'Share a live stream of notes and retrievals');
  const rename = { pair_session_id: 'session' };
  const versioned = { ...rename, version: 'from-version' };
  pair.route('start <title...>', 'createPairSession', { say: ({ id }) => `Started the pair session ${id}.` });
  pair.route('list', 'listPairSessions', { columns: ['id', 'title', by, to, 'status', 'version'] });
  pair.route('show <session>', 'getPairSession', { rename });
  pair.route('update <session>', 'updatePairSession', { rename: versioned });
  pair.route('note <session> <text...>', 'addPairNote', { rename, say: ({ position }) => `Added entry ${position}.` });
  pair.route('ask <session> <query...>', 'addPairRetrieval', {
    rename,
    fill: orThisCheckout,
    say: ({ context }) => context?.context.trimEnd() || 'Nothing matched.',
  });
  pair.route('entries <session>', 'listPairEntries', {
    rename,
    columns: ['position', by, 'type', 'text', ['passages', ({ context }) => context?.passages.map(({ path }) => path)]],
  });
  pair.command('follow <session>', "Print a pair session's entries as they are added, until it ends").action(
    action((cli, pair_session_id: string) =>
      follow(cli, {
        open: (lastId) => cli.api.streamPairEntries({ pair_session_id, last_event_id: Number(lastId ?? 0) }),
        say: sayEntry,
      }),
    ),
  );
  const statusChange: RouteCommand<'updatePairSession'> = {
    rename,
    omit: ['version', 'title', 'to', 'expires_at'],
    fill: async ({ api }, { pair_session_id = '' }) => ({
      version: (await api.getPairSession({ pair_session_id })).version,
    }),
  };
  pair.route('end <session>', 'updatePairSession', {
    ...statusChange,
    summary: 'End a pair session, and keep its entries',
    set: { status: 'ended' },
    say: 'Ended <session>.',
  });
  pair.route('reopen <session>', 'updatePairSession', {
    ...statusChange,
    summary: 'Open an ended pair session again',
    set: { status: 'open' },
    say: 'Reopened <session>.',
  });
  pair.route('remove <session>', 'deletePairSession', {
    rename,
    confirm: 'Delete the pair session <session>?',
    say: 'Deleted <session>.',
  });
}

export function addWork(keystone: Commands): void {
  for (const add of [addMemory, addHandoff, addClaim, addPresence, addLens, addPair]) add(keystone);
}
