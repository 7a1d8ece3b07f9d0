import { z } from 'zod';
import { Id, Timestamp } from './fields.ts';
import { Classification } from './model.ts';

/** Of a passage that the viewer may not read, only the ids are given. An erased one has no `path`. */
export const RecordedPassage = z.object({
  space_id: Id,
  source_id: Id,
  file_id: z.string().optional(),
  path: z.string().optional(),
  start_line: z.int().optional().describe('0 where only the name of the file or folder was released'),
  end_line: z.int().optional(),
  commit: z.string().nullable().optional(),
  classification: Classification.optional(),
  redactions: z.int().optional(),
});
export type RecordedPassage = z.infer<typeof RecordedPassage>;

export interface ReleasedLines {
  space_id: string;
  source_id: string;
  path: string;
  /** Null for the default ref. A ref whose name has been erased is given as its commit. */
  ref: string | null;
  start_line: number;
  end_line: number;
}

/** Each type of record adds fields of its own. */
export const EvidenceRecord = z.looseObject({
  index: z.int(),
  id: Id,
  type: z.string(),
  time: Timestamp,
  actor_id: Id.optional(),
  actor_email: z.string().optional().describe("From today's directory, not from the log"),
  actor_name: z.string().optional().describe('The person, key, service account or token, as it is named today'),
  summary: z.string().optional().describe('The record as a sentence for people. Its wording may change'),
  client: z.string().optional(),
  space_id: Id.optional(),
  subject_id: Id.optional(),
  attribution_id: Id.optional(),
  request_id: z.string().nullable().optional().describe("Of a link: the AI response's id"),
  query: z.string().optional(),
  ref: z.string().optional().describe('Of a retrieval: the branch or tag, where it was not the default'),
  passages: z.array(RecordedPassage).optional(),
  withheld: z.array(z.string()).optional().describe('The fields that the viewer may not read'),
  erased: z.array(z.string()).optional().describe('The fields that have been erased'),
});
export type EvidenceRecord = z.infer<typeof EvidenceRecord>;

/** A reason why a search by path may have missed a release. */
export const NotSearched = z.object({
  reason: z.enum(['no_grant', 'classified', 'personal', 'deleted', 'unknown_path']),
  space_id: Id.optional(),
  source_id: Id.optional(),
  message: z.string(),
});
export type NotSearched = z.infer<typeof NotSearched>;

export const AttributionLink = z.object({
  link_id: Id,
  request_id: z.string().nullable(),
  actor_id: Id.optional(),
  index: z.int(),
  time: Timestamp,
});
export type AttributionLink = z.infer<typeof AttributionLink>;

/**
 * Either the value and salt behind a commitment or, if the viewer may not read the text, what the server computed from
 * them.
 */
export const Opening = z.union([
  z.object({ salt: z.string(), value: z.unknown() }),
  z.object({ withheld: z.string() }),
]);
export type Opening = z.infer<typeof Opening>;

/** Texts by name, and paths by `file_id`. What has been erased is absent. */
export const Openings = z.object({ texts: z.record(z.string(), Opening), files: z.record(z.string(), Opening) });
export type Openings = z.infer<typeof Openings>;

export const Receipt = Openings.extend({
  index: z.int(),
  leaf: z.string(),
  proof: z.array(z.string()),
  checkpoint: z.string(),
  verifier_key: z.string(),
});
export type Receipt = z.infer<typeof Receipt>;

export const UsageFigures = z.object({
  retrievals: z.int(),
  linked: z.int().describe('Retrievals that an AI response is linked to'),
  linked_share: z.number().nullable(),
  tokens: z.int(),
  redactions: z.int(),
  denials: z.int(),
  latency_p50_ms: z.number().nullable(),
  latency_p95_ms: z.number().nullable(),
  latency_p99_ms: z.number().nullable(),
});
export type UsageFigures = z.infer<typeof UsageFigures>;

const Use = z.object({
  retrievals: z.int(),
  empty_share: z.number().nullable().describe('The share of them that found nothing'),
});
export type Use = z.infer<typeof Use>;

export const Adoption = z.object({
  since: z.string().describe('The Monday on which the period starts'),
  total: Use.extend({
    active_people: z.int().describe('Those who retrieved something'),
    people: z.int().describe('Those whose account is active today'),
  }),
  weeks: z
    .array(Use.extend({ week: z.string(), active_people: z.int() }))
    .describe('Each by its Monday, from the first with any use'),
  repositories: z
    .array(z.object({ source_id: z.string(), repo_url: z.string(), retrievals: z.int() }))
    .describe('By the answers that came from each. Personal spaces are left out'),
  clients: z.array(Use.extend({ client: z.string().nullable() })),
  tools: z.array(Use.extend({ tool: z.string() })),
  not_indexed: z
    .array(z.object({ repository: z.string(), people: z.int(), last_asked_at: z.string() }))
    .nullable()
    .describe('What people asked about, and no shared space holds. It is null for those who may not read queries'),
});
export type Adoption = z.infer<typeof Adoption>;
