import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../context.ts';

/** The number of an organisation's log. */
export const logOf = (organisationId: string): RawBuilder<number> =>
  sql`(select number from evidence_logs where organisation_id = ${organisationId})`;

/** The numbers of those terms that the log has. */
export async function findTerms(db: Db, organisationId: string, terms: string[]): Promise<Map<string, number>> {
  if (terms.length === 0) return new Map();
  // The limit makes each term one look-up, whatever the planner believes of the table's size.
  const { rows } = await sql<{ numbers: (number | null)[] }>`
    select json_agg((select number from evidence_terms where term = wanted and log = ${logOf(organisationId)} limit 1)
      order by at) as numbers
    from json_array_elements_text(${JSON.stringify(terms)}) with ordinality as given (wanted, at)`.execute(db);
  const found = new Map<string, number>();
  for (const [at, number] of (rows[0]?.numbers ?? []).entries()) if (number) found.set(terms[at] as string, number);
  return found;
}

/** Gives every term a number. Only the holder of the log's lock may call it, which is what keeps terms distinct. */
export async function addTerms(trx: Db, organisationId: string, terms: string[]): Promise<Map<string, number>> {
  const numbers = await findTerms(trx, organisationId, terms);
  const missing = terms.filter((term) => !numbers.has(term));
  if (missing.length === 0) return numbers;
  const { rows } = await sql<{ number: number; term: string }>`
    insert into evidence_terms (log, term)
    select ${logOf(organisationId)}, json_array_elements_text(${JSON.stringify(missing)})
    returning number, term`.execute(trx);
  for (const { number, term } of rows) numbers.set(term, number);
  return numbers;
}

export async function readTerms(db: Db, organisationId: string, numbers: number[]): Promise<Map<number, string>> {
  if (numbers.length === 0) return new Map();
  const { rows } = await sql<{ number: number; term: string }>`
    select number, term from evidence_terms
    where number = any(${[...new Set(numbers)]}::bigint[]) and log = ${logOf(organisationId)}`.execute(db);
  return new Map(rows.map(({ number, term }) => [number, term]));
}
