import { KeystoneError } from '@keystone/contracts';
import { type DlpPolicy, type Finding, policyVersion } from '@keystone/dlp';
import type { Extracted } from '../formats/format.ts';
import type { IndexerContext } from '../indexer.ts';
import type { DocumentRow } from './write-document.ts';

export type DocumentText = Pick<DocumentRow, 'title' | 'body' | 'locators' | 'findings' | 'dlp_version'>;

/** Applies DLP to a document's text. Text that the policy withholds is refused, so that its author does not lose it. */
export async function documentText(
  context: IndexerContext,
  policy: DlpPolicy,
  title: string,
  extracted: Extracted,
): Promise<DocumentText> {
  const { maxTextFileBytes } = context.settings;
  if (Buffer.byteLength(extracted.text) > maxTextFileBytes)
    throw new KeystoneError('limit.text_file', `A text may have ${maxTextFileBytes} bytes.`);
  const scanned = await context.documentThreads.run(
    'scanDocument',
    { ...extracted, title, policy },
    { owner: context.turnOwner },
  );
  if ('reason' in scanned) throw new KeystoneError('document.withheld', scanned.detail);
  const { text: body, locators, findings } = scanned;
  return { title: scanned.title, body, locators, findings, dlp_version: policyVersion(policy) };
}

/** Keeps the earlier findings, since text that is scanned again no longer holds what was redacted the first time. */
export function withEarlierFindings(found: Finding[] | null, earlier: Finding[] | null): Finding[] | null {
  return found && earlier ? [...earlier, ...found].sort((a, b) => a.line - b.line) : (found ?? earlier);
}
