import type { ContextAnswer, FileReference, Input, Notice } from '@keystone/contracts';
import { sql } from 'kysely';
import { type Passages, packPassages } from '../answer/pack-answer.ts';
import type { Retrieval } from '../call.ts';
import type { Call, Handler } from '../context.ts';
import { governed } from '../governed.ts';
import { openFile } from '../open-file.ts';
import type { StoredHit } from '../redaction.ts';
import type { Scope } from '../scope/scope.ts';
import { annotate } from './annotate.ts';

type Released = FileReference & { space_id: string; ref: string | null; start_line: number; end_line: number };

/** The same whether the retrievals found nothing, or nothing that this caller may read. */
const NOTHING: Notice = { code: 'context.no_match', message: 'There are no passages for you.' };

/**
 * Best first across the retrievals, so that each has its part of the budget. One statement sees a record in one table
 * or the other, even while it is being sealed. A ref whose name has been erased is still known by its commit.
 */
async function releasedBy({ db, caller }: Call, ids: string[]): Promise<Released[]> {
  const { rows } = await sql<Released>`
    select space_id, source_id, start_line, end_line,
      coalesce(path, (select f.path from evidence_files f where f.id = file_id)) as path,
      case when source_id = record.ref_source_id then coalesce(record.ref, commit) end as ref
    from (
      select id, organisation_id, leaf as body, leaf::json ->> 'source_id' as ref_source_id,
        (select t.value #>> '{}' from evidence_texts t
         where t.organisation_id = r.organisation_id and t.index = r.index and t.name = 'ref') as ref
      from evidence_records r
      union all
      select id, organisation_id, body, body::json #>> '{facts,source_id}', body::json #>> '{erasable,ref}'
      from evidence_outbox) record,
      rows from (json_to_recordset(body::json -> 'passages')
        as (space_id text, source_id text, path text, file_id text, start_line int, end_line int, commit text))
        with ordinality as p (space_id, source_id, path, file_id, start_line, end_line, commit, rank)
    where record.id = any(${ids}::text[]) and organisation_id = ${caller.organisation_id} and start_line > 0
    order by rank, array_position(${ids}::text[], record.id)`.execute(db);
  return rows.filter(({ path }) => path !== null);
}

async function linesNow(scope: Scope, { source_id, ref, path, start_line, end_line }: Released): Promise<StoredHit[]> {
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
const replay = governed<Input<'replayContext'> & { released: Released[] }, Passages, ContextAnswer>('read', {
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
  replay(call, { ...request, released: await releasedBy(call, request.attribution_ids) });
