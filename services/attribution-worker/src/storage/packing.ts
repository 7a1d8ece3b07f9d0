// How a retrieval or a link is stored. What records repeat becomes terms, and the rest is MessagePack with its hashes
// and ids as bytes. Unpacking gives back the very leaf that was hashed, so stored rows fix this layout for good.
import { type Leaf, type LeafPassage, LINK, RETRIEVAL } from '@keystone/evidence/verify';
import { pack, unpack } from 'msgpackr';

/** Nearly all records are of these types. Only they are packed, and only they leave Postgres for the archive. */
export const BULK_TYPES = [RETRIEVAL, LINK];

/** The fields that differ from one request to the next. Add only at the end. */
const VARYING = [
  'attribution_id',
  'http_request_id',
  'link_id',
  'request_id',
  'token_budget',
  'tokens_used',
  'latency_ms',
  'redactions',
  'items',
];

/** The fields that the passages of one answer mostly share. */
const PLACE = ['space_id', 'source_id', 'document_id', 'commit', 'classification'] satisfies (keyof LeafPassage)[];

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
const OWN_ID = Buffer.alloc(0);
const FILE = 'file:';

type Value = string | number | Buffer | null;
type Passage<Term> = [place: Term, file: Term | null, start: number, end: number, redactions: number, text: Value];
/** `shared` is the JSON of the other fields, and of the names of the commitments. */
type Parts<Term> = [shared: Term, varying: Value[], commitments: Value[], passages: Passage<Term>[] | null];

export type Packed = Parts<number>;

/** The columns of a row that its packed form leaves out. */
interface Columns {
  index: number;
  id: string;
  time: Date;
}

function shrink(value: unknown, id: string): Value {
  if (typeof value === 'number') return value;
  // Without its native add-on, msgpackr drops a byte-order mark from the start of a long string. A term keeps it.
  if (typeof value !== 'string' || value.startsWith('\uFEFF')) return null;
  if (value === id) return OWN_ID;
  return UUID.test(value) ? Buffer.from(value.replaceAll('-', ''), 'hex') : value;
}

function grow(value: Value, id: string): string | number | undefined {
  if (!Buffer.isBuffer(value)) return value ?? undefined;
  const hex = value.toString('hex');
  return hex === '' ? id : value.length === 16 ? hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : hex;
}

export function partsOf({ index: _, id, time: __, commitments, passages, ...shared }: Leaf): Parts<string> {
  const varying = VARYING.map((name) => {
    const value = shrink(shared[name], id);
    if (value !== null) shared[name] = undefined;
    return value;
  });
  let place = '';
  const released = passages?.map((passage, at): Passage<string> => {
    const { file_id, text_commitment } = passage;
    if (!PLACE.every((name) => passage[name] === passages[at - 1]?.[name])) place = JSON.stringify(passage, PLACE);
    const file = file_id === undefined ? null : FILE + file_id;
    const text = text_commitment === undefined ? null : Buffer.from(text_commitment, 'hex');
    return [place, file, passage.start_line, passage.end_line, passage.redactions, text];
  });
  const hashes = Object.values(commitments ?? {}).map((commitment) => Buffer.from(commitment, 'hex'));
  return [JSON.stringify([shared, commitments && Object.keys(commitments)]), varying, hashes, released ?? null];
}

export function termsOf<Term>([shared, , , passages]: Parts<Term>): Term[] {
  const terms = [shared];
  for (const [place, file] of passages ?? []) terms.push(place, file ?? place);
  return terms;
}

export function packParts(
  [shared, varying, commitments, passages]: Parts<string>,
  numbers: Map<string, number>,
): Buffer {
  const released = passages?.map(([place, file, ...rest]) => [numbers.get(place), file && numbers.get(file), ...rest]);
  return pack([numbers.get(shared), varying, commitments, released ?? null]);
}

export const readPacked = (bytes: Buffer): Packed => unpack(bytes);

/** It throws if the row or a term has been altered beyond reading. */
export function unpackLeaf(packed: Packed, { index, id, time }: Columns, terms: Map<number, string>): Leaf {
  const [shared, varying, commitments, passages] = packed;
  const termAt = (number: number): string => terms.get(number) as string;
  const [facts, names] = JSON.parse(termAt(shared)) as [Leaf, string[] | null];
  const leaf: Leaf = { ...facts, index, id, time: time.toISOString() };
  for (const [at, value] of varying.entries()) if (value !== null) leaf[VARYING[at] as string] = grow(value, id);
  if (names)
    leaf.commitments = Object.fromEntries(names.map((name, at) => [name, `${grow(commitments[at] ?? null, id)}`]));
  leaf.passages = passages?.map(([place, file, start_line, end_line, redactions, text]) => {
    const file_id = file === null ? undefined : termAt(file).slice(FILE.length);
    const own = { file_id, start_line, end_line, redactions, text_commitment: grow(text, id) };
    return Object.assign(JSON.parse(termAt(place)), own) as LeafPassage;
  });
  return leaf;
}
