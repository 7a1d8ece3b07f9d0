import { type RawBuilder, sql } from 'kysely';

/** The sources `s` of the repository that a request `r` names. Comparing the last names lets this be a hash join. */
export const HOLDS: RawBuilder<boolean> = sql`s.organisation_id = r.organisation_id and s.kind <> 'documents' and not s.hidden
  and split_part(s.repo_key, '/', -1) = split_part(r.key_ending, '/', -1)
  and case when r.whole_key then '/' || s.repo_key else right('/' || s.repo_key, length(r.key_ending)) end = r.key_ending`;
