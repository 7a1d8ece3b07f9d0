import { hash } from 'node:crypto';
import { canonicalJson, type Leaf, type LeafPassage, type Sha256 } from '@keystone/evidence/verify';

export const nativeSha256: Sha256 = (data) => hash('sha256', data, 'buffer');

/** Equals `commitTo`. */
export const nativeCommitTo = (salt: string, name: string, value: unknown): string =>
  hash('sha256', (typeof value === 'string' ? JSON.stringify : canonicalJson)([salt, name, value]));

const inCanonicalOrder = (passage: LeafPassage): Required<Record<keyof LeafPassage, unknown>> => ({
  classification: passage.classification,
  commit: passage.commit,
  document_id: passage.document_id,
  end_line: passage.end_line,
  file_id: passage.file_id,
  redactions: passage.redactions,
  source_id: passage.source_id,
  space_id: passage.space_id,
  start_line: passage.start_line,
  text_commitment: passage.text_commitment,
});

/** Equals `canonicalJson(leaf)`. Passages are most of a leaf, and their order of members is known, so they are not sorted. */
export function leafText(leaf: Leaf): string {
  const members: string[] = [];
  for (const name of Object.keys(leaf).sort()) {
    const value = leaf[name];
    if (value === undefined) continue;
    const text =
      name === 'passages'
        ? JSON.stringify(leaf.passages?.map(inCanonicalOrder))
        : typeof value === 'object'
          ? canonicalJson(value)
          : JSON.stringify(value);
    members.push(`${JSON.stringify(name)}:${text}`);
  }
  return `{${members.join(',')}}`;
}
