import {
  type Claim,
  hasCode,
  type ImportFormat,
  KeystoneError,
  MAX_EXCERPT_LENGTH,
  type Output,
} from '@keystone/contracts';
import type { DlpPolicy } from '@keystone/dlp';
import { storableText } from '@keystone/http/json';
import { inBatches, newId, sha256 } from '@keystone/runtime';
import { cleaner } from '../items/store.ts';
import type { Importer } from './piece.ts';

const IMPORTERS: Record<ImportFormat, () => Promise<Importer>> = {
  markdown: async () => (await import('./markdown.ts')).readMarkdown,
  mbox: async () => (await import('./mbox.ts')).readMbox,
  slack: async () => (await import('./slack.ts')).readSlack,
};

const SENTENCE_LENGTH = 300;
const GIVES_A_REASON = /\b(because|since|due to|so that|the reason|in order to)\b/i;
/** An imported claim gets middling confidence, since nobody has confirmed it yet. */
const IMPORTED_CONFIDENCE = 0.5;
/** A batch is stored in one step, which other requests to the embedded database wait for. Its weight is in characters. */
const BATCH = { items: 40, weight: 64_000 };

/** Drafts a claim from the title or opening and the first reason given. The owner or a model can improve it later. */
function firstClaim(title: string, text: string): Claim {
  const sentences = text.split(/(?<=[.!?])\s+|(?<=[。！？])|\n/u).filter((one) => one.trim() && !one.startsWith('>'));
  const short = (sentence = ''): string => storableText(sentence.trim().slice(0, SENTENCE_LENGTH));
  const decision = short(title.trim() || sentences[0]) || 'Untitled';
  return {
    decision,
    reason: short(sentences.find((one) => GIVES_A_REASON.test(one))),
    confidence: IMPORTED_CONFIDENCE,
  };
}

interface Upload {
  content: Uint8Array;
  name: string;
  format: ImportFormat;
  dlp: DlpPolicy;
  maxBytes: number;
  maxItems: number;
}

interface Row {
  id: string;
  claim: Claim;
  raw_excerpt: string;
  import_key: string;
}

export interface ReadImport {
  /** The key of each item, in order. A text that the file repeats has one key. */
  keys: string[];
  /** The items as JSON arrays of rows, so that the answering thread only passes them on. */
  batches: string[];
  unreadable: Output<'importItems'>['unreadable'];
}

/** Runs in a worker thread. Parses a file, applies DLP, and drafts an item for each piece. */
export async function readImport({ content, name, format, dlp, maxBytes, maxItems }: Upload): Promise<ReadImport> {
  const clean = cleaner(dlp);
  const unreadable: ReadImport['unreadable'] = [];
  const rows: Row[] = [];
  for await (const piece of (await IMPORTERS[format]())(content, name, { maxBytes })) {
    if (rows.length + unreadable.length > maxItems)
      throw new KeystoneError('limit.items', `The file holds more than ${maxItems} items.`);
    try {
      if (piece.kind === 'unreadable') unreadable.push({ where: piece.where, reason: piece.reason });
      else {
        // The text is scanned before it is split, so that DLP finds a secret that would lie across two items.
        const [title, text] = [clean(piece.title ?? ''), clean(piece.text)];
        // The key hashes the original text, so a new DLP policy does not make it look new. The salt stops anyone
        // confirming a guess.
        const key = sha256(
          `${dlp.salt}\n${piece.title ?? ''}\n${piece.text}`.normalize('NFC').replace(/\s+/g, ' ').trim(),
        );
        for (let at = 0; at < text.length; at += MAX_EXCERPT_LENGTH) {
          const raw_excerpt = storableText(text.slice(at, at + MAX_EXCERPT_LENGTH));
          rows.push({ id: newId(), claim: firstClaim(title, raw_excerpt), raw_excerpt, import_key: `${key}.${at}` });
        }
      }
    } catch (error) {
      if (!hasCode(error, 'item.withheld')) throw error;
      unreadable.push({ where: piece.where, reason: error.message });
    }
  }
  const batches = [...inBatches(rows, BATCH, (row) => row.raw_excerpt.length)].map((batch) => JSON.stringify(batch));
  return { keys: rows.map(({ import_key }) => import_key), batches, unreadable };
}
