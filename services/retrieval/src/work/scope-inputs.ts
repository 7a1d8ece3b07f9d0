import type { LensScope } from '@keystone/contracts';
import { sharedRead } from '@keystone/db';
import { sql } from 'kysely';
import type { Call, Db } from '../context.ts';
import type { SharedWork } from '../scope/scope.ts';
import type { Selection, Target } from '../scope/select-spaces.ts';

export interface WorkRequest {
  /** A share to search too. It is refused aloud if the caller may not. */
  readonly share_id?: string | undefined;
  /** Ids that may be of shares. Any that is not, or that the caller may not read, is passed over. */
  readonly sharesAmong?: readonly string[];
  /** Whether the request searches the caller's accepted shares, and is told of colleagues' claims. */
  readonly searches?: boolean;
  /** A memory is released only after its record has been checked, so a reading that does not check sees none. */
  readonly checksMemories?: boolean;
}

/** Most requests meet no shared work, and this one read spares them any call to another service. */
const selectNearby = sharedRead(
  (_: Db, callerId: string, spaceIds: string[]) => sql<{ kind: 'share' | 'claim' | 'memory'; id: string }>`
    select kind, id from work_records where kind = 'share' and accepted_by @> array[${callerId}::text]
    union all
    select distinct kind, space_id from work_records
    where space_id = any((select ${spaceIds}::text[])::text[]) and kind = 'claim' and author_id <> ${callerId}
    union all
    (select kind, id from work_records where space_id = any((select ${spaceIds}::text[])::text[]) and kind = 'memory' limit 1)`,
);

/** So that nobody can plant context on a colleague, a share is searched only when it is named or accepted. */
export async function loadSharedWork(
  { api, db, caller }: Call,
  { spaces, named }: Selection,
  request: WorkRequest & Target,
  lens: LensScope | undefined,
): Promise<SharedWork> {
  const rows = request.searches
    ? await selectNearby(
        db,
        caller.id,
        spaces.map(({ id }) => id),
      )
    : [];
  const idsOf = (wanted: string): string[] => rows.filter(({ kind }) => kind === wanted).map(({ id }) => id);
  const ids = [
    ...(lens?.space_ids.length ? [] : idsOf('share')),
    ...(request.sharesAmong ?? []),
    // A share is the source of its passages.
    ...(request.source_id && named.length === 0 ? [request.source_id] : []),
  ];
  const shares = request.share_id || ids.length > 0 ? await api.openShares({ named: request.share_id, ids }) : [];
  const hidesMemories = !request.checksMemories || (idsOf('memory').length > 0 && !(await api.getFeatures()).memory);
  return { lens, shares, claimedSpaceIds: idsOf('claim'), hidesMemories };
}
