import type { Input, Level, Notice } from '@keystone/contracts';
import { type Redacted, withoutMarkers } from '@keystone/dlp';
import { missingName, rankPassages, withTexts } from '@keystone/search';
import { quoted } from './answer/user-text.ts';
import type { FileText } from './file-text.ts';
import { filterOf } from './filters.ts';
import type { Authorised } from './governed.ts';
import { isDiscussion } from './kinds.ts';
import { redactHits, type StoredHit } from './redaction.ts';
import type { Origin, Scope } from './scope/scope.ts';

/** Passages average about twice this, so there are hits to spare when some repeat others or do not fit. */
const TOKENS_PER_HIT = 100;
const SPARE_HITS = 10;

/** Ranking more chunks than this would keep the answering thread from others for several milliseconds. */
const MAX_CHUNKS_RANKED_HERE = 50_000;

/** Searches the scope and nothing else, so no ranking statistic is touched by what the caller cannot read. */
export async function findHits(
  scope: Scope,
  request: Input<'retrieve'>,
  { call, limits, query }: Authorised,
): Promise<{ hits: StoredHit[]; notices: Notice[] }> {
  const segments = (await scope.words()).map((index) => ({ isDiscussion: isDiscussion(index.origin), ...index }));
  // A secret in a query must not find the places where secrets of its kind were redacted.
  const words = withoutMarkers(query ?? ('' as Redacted)) as Redacted;
  const limit = Math.ceil(limits.budget / TOKENS_PER_HIT) + SPARE_HITS;
  const narrowing = { path: request.path, language: request.language, lens: scope.work.lens };
  const filter = filterOf(narrowing);
  const { meaning, notices } = await call.vectors.meaningOf(words, scope, segments);

  const asked = { query: words, limit, explain: request.explain };
  const isLarge = segments.reduce((sum, { segment }) => sum + segment.chunkCount, 0) > MAX_CHUNKS_RANKED_HERE;
  // A thread has its own statistics to warm, so it is used only when there is someone to keep this one free for.
  // Vectors and shared files are not handed to it. Nor is a part that the disk would not take.
  const hasCompany = call.company.joins(call.caller.id);
  const threads = isLarge ? call.threads : call.quickThreads;
  const mayLeave =
    (isLarge ? hasCompany : call.company.isCrowd) && !meaning && scope.segments.every(({ shared }) => !shared);
  const paths = mayLeave ? await scope.wordPaths(segments).catch(() => undefined) : undefined;
  const stored = paths?.map((path, index) => {
    const { visible, isDiscussion = false } = segments[index] ?? {};
    return { path, visible: visible?.bytes, isDiscussion };
  });
  const ranking =
    (stored &&
      (await threads.run('rankStored', { ...asked, narrowing, segments: stored }, { owner: call.turnOwner }))) ??
    (await call.inTurn(() => rankPassages({ segments, meaning, filter, ...asked })));

  const files = new Map<string, FileText | undefined>();
  const counts: Record<Level, number> = { organisation: 0, project: 0, personal: 0 };
  const passages = ranking.passages.filter(
    ({ searched }) =>
      ++counts[(segments[searched] as { origin: Origin }).origin.source.space.level] <=
      call.settings.retrievalMaxPerLevel,
  );
  const hits = await withTexts<Origin>(
    { ...ranking, passages },
    {
      segments,
      async loadTexts(wanted) {
        const loaded = await call.inTurn(() => scope.storedTexts(wanted));
        for (const [index, { origin, contentId }] of wanted.entries())
          files.set(origin.source.id + contentId, loaded[index]);
        return loaded.map((file) => file?.text ?? '');
      },
    },
  );
  const found = hits.flatMap((hit) => {
    const file = files.get(hit.origin.source.id + hit.contentId);
    // V8 gives each object a shape of its own if a key is added after an opening spread, which slows all who read it.
    return file ? { file, ...hit } : [];
  });
  // Only redacted text may decide whether a name is there.
  const readable = found.map((hit) => ({ ...hit, text: redactHits([hit])[0]?.text ?? '' }));
  const missing = segments.length > 0 ? missingName({ query: words, segments, filter }, readable) : undefined;
  if (missing === undefined) return { hits: found, notices };
  const message = `${quoted(missing)} is nowhere in what was searched${found.length > 0 ? ', so any passages only resemble it' : ''}.`;
  return {
    hits: found.map((hit) => ({ ...hit, weak: true })),
    notices: [{ code: 'context.symbol.not_found', message }, ...notices],
  };
}
