import { type Classification, type DocumentKind, type ErrorCode, MAX_KEY_LENGTH } from '@keystone/contracts';
import { type DlpPolicy, policyVersion, redact } from '@keystone/dlp';
import { storableText } from '@keystone/http';
import type { Extracted } from '../formats/format.ts';
import type { IndexerContext } from '../indexer.ts';
import type { DocumentText } from './document-text.ts';
import type { BatchPlace, Readers } from './reader-lists.ts';

export interface BatchDocument {
  /** A connector's key starts with a folder of its own, as `issues/12` does, since its path is made of it. */
  key: string;
  title: string;
  /** Before DLP. */
  body: string;
  locators?: Extracted['locators'];
  extension?: string;
  url?: string | null;
  updated_at?: Date;
  /** Without it, a document keeps the one that it has. */
  classification?: Classification;
  kind?: DocumentKind;
  state?: string | null;
  /** Without them, a document keeps those that it has. */
  readers?: Readers;
}

export interface Skipped {
  /** After DLP. */
  key: string;
  code: ErrorCode;
  detail: string;
}

export type Outcome = { given: BatchDocument } & ({ text: DocumentText } | { skipped: Skipped });

/** Applies the limits and DLP to each document of a batch. */
export async function scanBatch(
  context: IndexerContext,
  { origin }: BatchPlace,
  policy: DlpPolicy,
  batch: readonly BatchDocument[],
): Promise<Outcome[]> {
  const { maxTextFileBytes } = context.settings;
  const tooLarge = batch.map(({ body }) => Buffer.byteLength(body) > maxTextFileBytes);
  // Text from a host has not passed the checks on a request's body.
  const documents = batch.map(({ title, body, locators }, at) => ({
    title: storableText(title),
    text: tooLarge[at] ? '' : storableText(body),
    locators: locators ?? null,
  }));
  const scanned =
    batch.length > 0
      ? await context.documentThreads.run('scanDocuments', { documents, policy }, { owner: context.turnOwner })
      : [];
  const dlp_version = policyVersion(policy);
  return scanned.map((one, at) => {
    const given = batch[at] as BatchDocument;
    const skip = (code: ErrorCode, detail: string): Outcome => ({
      given,
      skipped: { key: redact(given.key, policy), code, detail },
    });
    if (tooLarge[at]) return skip('limit.text_file', `A text may have ${maxTextFileBytes} bytes.`);
    if ('reason' in one) return skip('document.withheld', one.detail ?? '');
    if (given.key.length > MAX_KEY_LENGTH)
      return skip('request.invalid', `A key may have ${MAX_KEY_LENGTH} characters.`);
    // A connector notices deletions by comparing the stored keys with its host's, so they must be stored as they are.
    if (origin && redact(given.key, policy) !== given.key)
      return skip('document.withheld', 'The DLP policy redacts its key.');
    const { title, text: body, locators, findings } = one;
    return { given, text: { title, body, locators, findings, dlp_version } };
  });
}
