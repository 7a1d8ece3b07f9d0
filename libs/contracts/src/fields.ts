import { z } from 'zod';

export const Id = z.string().min(1).max(200);
export const Name = z.string().trim().min(1).max(200);
export const Timestamp = z.string().meta({ format: 'date-time' });
export const DateOrTime = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  'expected a date, or a time with its zone',
);

/** Letter case and surrounding spaces never make another account. Intranet hosts such as `localhost` are allowed. */
export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(320)
  .regex(/^[^\s@]+@[^\s@]+$/, 'expected an email address');

export const Password = z.string().min(8).max(1024);

export const OneTimeCode = z.string().max(100).describe('A code from your authenticator app, or a recovery code');

/** The input of every list. */
export const paging = {
  limit: z.int().min(1).max(1000).default(100).describe('The most items to return'),
  cursor: z.string().max(8192).optional().describe('The `next_cursor` of the page before'),
};

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next_cursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

export const NoInput = z.object({});

/** The output of a route that answers 204. */
export const NoContent = z.void();

/** An answer that is not JSON: text, a download or an event stream. */
export interface Raw {
  contentType: string;
  body: string | AsyncIterable<string>;
  headers?: Record<string, string>;
}
export const Raw = z.custom<Raw>();

/** The `content` field of a route that sets `upload`. */
export const Bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array, 'expected a request body');
