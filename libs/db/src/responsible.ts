import { sql } from 'kysely';

/**
 * Whether the person in a row's `responsible_id` is no longer an active administrator. It is worked out at each use, so
 * it holds from the moment that they are disabled, demoted or erased, however that is done.
 */
export const responsibleHasLeft = sql<boolean>`(responsible_id is not null and not exists (
  select from users responsible
  where responsible.id = responsible_id and not responsible.disabled and responsible.role in ('admin', 'owner')))`;
