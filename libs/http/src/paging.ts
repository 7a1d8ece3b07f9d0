import { KeystoneError, type Page } from '@keystone/contracts';
import { type Expression, type SelectQueryBuilder, type SqlBool, sql } from 'kysely';
import { z } from 'zod';
import { storableText } from './json.ts';

export interface PageRequest {
  limit: number;
  cursor?: string;
}

export const cursorAt = (keys: string[]): string => Buffer.from(JSON.stringify(keys)).toString('base64url');

export function keysOf(cursor: string, length: number): string[] {
  try {
    return z
      .array(z.string().transform(storableText))
      .length(length)
      .parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new KeystoneError('request.cursor.invalid');
  }
}

/** Postgres's class of errors for a value that does not fit its type. */
const DATA_EXCEPTION = '22';

/**
 * One page of a query, by keyset, so that a late page costs what the first does. The columns of `order` must together
 * be unique and never null.
 */
export async function pageOfRows<Tables, From extends keyof Tables, Row, Item>(
  query: SelectQueryBuilder<Tables, From, Row>,
  { limit, cursor }: PageRequest,
  order: { by: readonly string[]; descending?: boolean },
  present: (row: Row) => Item,
): Promise<Page<Item>> {
  const columns = order.by.map((column) => sql.ref(column));
  // The key is read as text, since a Date would drop the microseconds of a timestamp.
  const key = sql<string[]>`array[${sql.join(columns.map((column) => sql`${column}::text`))}]`.as('page_key');
  let paged = query.select(key).limit(limit + 1);
  for (const column of columns) paged = paged.orderBy(column, order.descending ? 'desc' : 'asc');
  if (cursor) {
    const beyond = sql.raw(order.descending ? '<' : '>');
    paged = paged.where(sql<SqlBool>`(${sql.join(columns)}) ${beyond} (${sql.join(keysOf(cursor, columns.length))})`);
  }
  const rows = (await paged.execute().catch((error: { code?: string }) => {
    throw cursor && error.code?.startsWith(DATA_EXCEPTION) ? new KeystoneError('request.cursor.invalid') : error;
  })) as (Row & { page_key: string[] })[];

  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(({ page_key: _, ...row }) => present(row as Row)),
    next_cursor: last ? cursorAt(last.page_key) : null,
  };
}

/** Whether a column holds some text, in any letter case. Unlike LIKE, it has no characters to escape. */
export function contains(column: string, text: string): Expression<SqlBool> {
  return sql<SqlBool>`strpos(lower(${sql.ref(column)}), lower(${text})) > 0`;
}
