import type { Input, Notice } from '@keystone/contracts';
import { asksByMeaning } from '@keystone/search';
import type { RetrievalCall } from '../call.ts';
import type { AnswerRequest } from '../limits.ts';
import { redactQuery } from '../redaction.ts';
import { FOR_RETRIEVAL } from '../scope/read-scope.ts';
import type { Scope, ScopeSource } from '../scope/scope.ts';
import { bySpecificity } from '../scope/select-spaces.ts';
import { nameSome, nameSpaces, quoted } from './user-text.ts';

const SOURCES_NAMED = 3;

/** A model that misnames an argument would otherwise take the answer for a narrower one than it is. */
export function argumentNotices({ ignored_arguments: names = [] }: AnswerRequest, scope: Scope): Notice[] {
  if (names.length === 0) return [];
  const message = `This tool has no such argument, so it was ignored: ${nameSome(names, (name) => quoted(redactQuery(name, scope)))}.`;
  return [{ code: 'context.argument.ignored', message }];
}

/** What a reader of any answer from this scope should know. */
export function scopeNotices({ selection, sources }: Pick<Scope, 'selection' | 'sources'>): Notice[] {
  const { fallback, selected, untrusted, named } = selection;
  const notices: Notice[] = [];
  const instead = selected ? 'the organisation space was used' : 'no project was searched';
  if (fallback === 'no_repo_url') {
    notices.push({ code: 'context.space.no_repo_url', message: `No repo_url was given, so ${instead}.` });
  } else if (fallback === 'repo_not_found') {
    const advice =
      named.length + untrusted.length > 0
        ? ''
        : ' To ask for access, run `keystone grant request` or open Grant requests in the console.';
    const message = `That repo_url selects no project space for you, so ${instead}.${advice}`;
    notices.push({ code: 'context.space.repo_not_found', message });
  }
  if (untrusted.length > 0) {
    const message = `Not searched until you accept it or an administrator confirms it: ${nameSpaces(untrusted)}.`;
    notices.push({ code: 'context.space.unconfirmed', message });
  }
  for (const { code, applies, says } of SOURCE_STATES) {
    const affected = sources.filter(({ sync }) => sync && applies(sync));
    if (affected.length === 0) continue;
    notices.push({ code, message: `${says}: ${nameSome(affected, ({ name }) => quoted(name), SOURCES_NAMED)}.` });
  }
  return notices;
}

type SyncState = NonNullable<ScopeSource['sync']>;

/** A sync's own error is left to the source's admins, since it may name hosts and paths. */
const SOURCE_STATES: readonly { code: string; says: string; applies(sync: SyncState): boolean }[] = [
  {
    code: 'context.source.indexing',
    says: 'Still indexing, so ask again shortly',
    applies: ({ outdated, hidden, status, synced, empty }) =>
      outdated || (!hidden && (status === 'queued' || status === 'indexing') && (!synced || empty)),
  },
  {
    code: 'context.source.failed',
    says: 'Could not be indexed (an admin of its space can see why)',
    applies: ({ hidden, synced, status }) => !hidden && !synced && status === 'failed',
  },
  {
    code: 'context.source.stale',
    says: 'The last sync failed or is overdue, so passages may be out of date',
    applies: ({ hidden, synced, status, stale }) => !hidden && synced && (status === 'failed' || stale),
  },
  {
    code: 'context.access.lapsed',
    says: 'Some documents were not searched, because permission sync with their host has failed for too long',
    applies: ({ lapsed }) => lapsed === true,
  },
  {
    code: 'context.source.gone',
    says: 'Not searched, because its host no longer serves it',
    applies: ({ hidden }) => hidden,
  },
];

/** Why a retrieval found nothing, and where else to look. */
export async function explainEmptyAnswer(
  call: RetrievalCall,
  scope: Scope,
  request: Input<'retrieve'>,
): Promise<Notice[]> {
  const otherwise = request.kind ? 'Try without `kind`.' : 'Try other words.';
  const advice = request.path || request.language ? 'Try without `path` and `language`.' : otherwise;
  const mayHelp = !call.vectors.model.isOn && /\S\s+\S/.test(request.query) && asksByMeaning(request.query);
  const offer = mayHelp ? ' Search by meaning is off; the operator turns it on with `keystone model on`.' : '';
  const message =
    scope.segments.length > 0
      ? `Nothing matched. ${advice}${offer}`
      : `The spaces that were searched hold nothing ${request.kind ? 'of that `kind` ' : ''}for you yet.`;
  const notices = [{ code: 'context.no_match', message }];
  if (request.scope === 'all') return notices;

  const { spaces } = await call.api.decideSpaces({ include: 'all', target: { ...FOR_RETRIEVAL, route: 'retrieve' } });
  const mentioned = new Set([...scope.selection.spaces, ...scope.selection.untrusted].map(({ id }) => id));
  const others = spaces.filter(({ id, allow }) => allow && !mentioned.has(id)).sort(bySpecificity);
  if (others.length === 0) return notices;
  const elsewhere = `You can also read ${nameSpaces(others)}. Pass one as space_id, or scope "all".`;
  return [...notices, { code: 'context.space.not_searched', message: elsewhere }];
}
