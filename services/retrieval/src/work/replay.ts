import type { ContextAnswer, Input, Notice, ReleasedLines } from '@keystone/contracts';
import { type Passages, packPassages } from '../answer/pack-answer.ts';
import type { Retrieval } from '../call.ts';
import type { Handler } from '../context.ts';
import { governed } from '../governed.ts';
import { openFile } from '../open-file.ts';
import type { StoredHit } from '../redaction.ts';
import type { Scope } from '../scope/scope.ts';
import { annotate } from './annotate.ts';

/** The same whether the retrievals found nothing, or nothing that this caller may read. */
const NOTHING: Notice = { code: 'context.no_match', message: 'There are no passages for you.' };

async function linesNow(
  scope: Scope,
  { source_id, ref, path, start_line, end_line }: ReleasedLines,
): Promise<StoredHit[]> {
  const isWanted = (source: Scope['sources'][number]): boolean =>
    ref === null ? source.ref === undefined : source.ref === ref || source.commit === ref;
  const file = await openFile(
    scope,
    scope.sources.find((source) => source.id === source_id && isWanted(source)),
    path,
  );
  const lines =
    file?.text
      .replace(/\n$/, '')
      .split('\n', end_line)
      .slice(start_line - 1) ?? [];
  const text = lines.join('\n');
  return file && text.trim()
    ? [{ ...file, startLine: start_line, endLine: start_line + lines.length - 1, text, score: 0 }]
    : [];
}

/** What the caller may not read leaves no trace: no count, no notice, and no gap in the order. */
const replay = governed<Input<'replayContext'> & { released: ReleasedLines[] }, Passages, ContextAnswer>('read', {
  select: ({ released }) => ({
    scope: 'all',
    passedOn: released,
    sharesAmong: [...new Set(released.map(({ source_id }) => source_id))],
    checksMemories: true,
  }),
  async find(scope, { released }, { call }) {
    const found = await Promise.all(released.map((passage) => linesNow(scope, passage)));
    const { hits } = await annotate(call, found.flat());
    return { hits, notices: [], whyEmpty: async () => [NOTHING] };
  },
  pack: packPassages,
});

export const replayContext: Handler<'replayContext', Retrieval> = async (call, request) =>
  replay(call, { ...request, ...(await call.api.findReleasedLines({ attribution_ids: request.attribution_ids })) });
