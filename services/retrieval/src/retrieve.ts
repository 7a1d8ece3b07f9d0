import type { ContextAnswer, Input } from '@keystone/contracts';
import { explainEmptyAnswer, scopeNotices } from './answer/notices.ts';
import { packPassages } from './answer/pack-answer.ts';
import type { RetrievalCall } from './call.ts';
import { findHits } from './find-hits.ts';
import { governed } from './governed.ts';
import { ofKinds } from './kinds.ts';
import { lapseNotices } from './scope/lapsed-access.ts';
import { annotate } from './work/annotate.ts';
import { withPinned } from './work/pins.ts';
import { notePresence } from './work/presence.ts';

const answer: (call: RetrievalCall, request: Input<'retrieve'>) => Promise<ContextAnswer> = governed('retrieve', {
  query: (request) => request.query,
  select: (request) => ({ ...request, searches: true, checksMemories: true }),
  async find(scope, request, authorised) {
    const { call, limits } = authorised;
    const searched = await ofKinds(scope, request.kind);
    const found = await findHits(searched, request, authorised);
    const work = await annotate(
      call,
      await withPinned(searched, found.hits, limits.budget),
      scope.work.claimedSpaceIds,
    );
    const notices = [
      work.notices,
      await lapseNotices(call, scope.selection, request),
      scopeNotices(scope),
      found.notices,
    ];
    notePresence(call, scope.selection, work.hits, request.scope === 'all');
    return { ...work, notices: notices.flat(), whyEmpty: () => explainEmptyAnswer(call, searched, request) };
  },
  pack: packPassages,
});

/** The one retrieval. REST, MCP, the CLI and the endpoint agent all end here. */
export const retrieve = (call: RetrievalCall, request: Input<'retrieve'>): Promise<ContextAnswer> =>
  call.company.during(call.caller.id, () => answer(call, request));
