import { z } from 'zod';
import {
  Adoption,
  AttributionLink,
  EvidenceRecord,
  NotSearched,
  Receipt,
  RecordedPassage,
  type ReleasedLines,
  UsageFigures,
} from '../evidence.ts';
import { DateOrTime, Id, NoContent, NoInput, pageOf, paging, Raw, Timestamp } from '../fields.ts';
import { CONTEXT, defineRoutes, FIRST_PARTY, FIRST_PARTY_OR_KEY, FIRST_PARTY_OR_MONITOR } from '../route.ts';

const Moment = DateOrTime.refine((text) => text >= '1970', 'expected a year from 1970 on');

const period = {
  since: Moment.optional().describe('From this time on: 2026-03-01 (UTC) or 2026-03-01T09:00:00+01:00'),
  until: Moment.optional().describe('Before this time'),
};

const Path = z
  .string()
  .min(1)
  .max(4096)
  .describe('A file or folder that you may read: its path, the end of that or its name. `*` matches within a name');

const filters = {
  type: z
    .string()
    .max(200)
    .optional()
    .describe('A type such as grant.set, a kind such as grant, or a label such as Retrieval'),
  attribution_id: Id.optional().describe('A retrieval and its links'),
  user_id: Id.optional().describe('Records by or about this person, service account or key'),
  space_id: Id.optional(),
  source_id: Id.optional(),
  path: Path.optional(),
  client: z.string().max(200).optional().describe('A client, as name, name/version or OAuth client id'),
  ...period,
};
export type RecordFilters = z.output<z.ZodObject<typeof filters>>;

const order = z.enum(['oldest', 'newest']).default('oldest').describe('Which records come first');
const Hashes = z.array(z.string()).describe('In base64');
const Size = z.int().min(1);

const EvidenceKey = z.object({
  verifier_key: z.string(),
  index: z.int().describe('The record that names the key'),
  current: z.boolean(),
});

const EvidenceSettings = z.object({
  query_retention_days: z.int().nullable(),
  webhook: z
    .object({ origin: z.string(), delivered_size: z.int().nullable(), error: z.string().nullable() })
    .nullable(),
  archive: z
    .object({
      size: z.int().describe('The records before this index are in the archive'),
      error: z.string().nullable().describe('Why the last attempt to use it failed'),
    })
    .optional()
    .describe('Absent where there is no archive'),
});

const Exposure = z.object({
  attribution_id: Id,
  index: z.int(),
  time: Timestamp,
  actor_id: Id.optional(),
  actor_email: z.string().optional(),
  actor_name: z.string().optional(),
  client: z.string().optional(),
  passages: z.array(RecordedPassage),
  links: z.array(AttributionLink),
});

export const evidenceRoutes = defineRoutes('attribution-worker', {
  getAttribution: {
    method: 'GET',
    path: '/api/v1/context/attributions/:attribution_id',
    summary: 'One retrieval: its client, what was released, and the responses linked to it',
    access: CONTEXT,
    input: z.object({ attribution_id: Id }),
    output: EvidenceRecord.extend({ passages: z.array(RecordedPassage), links: z.array(AttributionLink) }),
  },
  linkAttribution: {
    method: 'POST',
    path: '/api/v1/context/attributions/:attribution_id/links',
    summary: 'Records that an AI response used a retrieval. The same pair gives the same link',
    access: CONTEXT,
    input: z.object({
      attribution_id: Id.describe('The id that the retrieval returned'),
      request_id: z.string().max(1000).optional().describe('The id of the AI response or request that used it'),
    }),
    output: z.object({ link_id: Id }),
  },
  getReceipt: {
    method: 'GET',
    path: '/api/v1/context/attributions/:attribution_id/receipt',
    summary: 'Proof, which can be checked offline, of exactly what one retrieval released',
    access: CONTEXT,
    input: z.object({ attribution_id: Id }),
    output: Receipt,
  },
  findReleasedLines: {
    method: 'POST',
    path: '/internal/released-lines',
    summary:
      'The lines that these retrievals released, best first across them. The caller may not be allowed to read them',
    access: 'internal',
    slow: true,
    input: z.object({ attribution_ids: z.array(Id) }),
    output: z.custom<{ released: ReleasedLines[] }>(),
  },
  getCheckpoint: {
    method: 'GET',
    path: '/api/v1/evidence/checkpoint',
    summary: 'The latest checkpoint, as a C2SP signed note',
    access: FIRST_PARTY,
    input: NoInput,
    output: Raw,
  },
  listEvidenceKeys: {
    method: 'GET',
    path: '/api/v1/evidence/keys',
    summary: 'The public keys that have signed checkpoints, newest first',
    access: FIRST_PARTY,
    input: z.object(paging),
    output: pageOf(EvidenceKey),
  },
  rotateEvidenceKey: {
    method: 'POST',
    path: '/api/v1/evidence/keys',
    summary: 'Replaces the signing key. The old one signs the change and is destroyed',
    access: FIRST_PARTY,
    action: 'org:admin',
    status: 201,
    input: NoInput,
    output: EvidenceKey,
  },
  getInclusionProof: {
    method: 'GET',
    path: '/api/v1/evidence/proofs/inclusion',
    summary: 'The RFC 6962 proof that a record is in the log',
    access: FIRST_PARTY,
    input: z.object({ index: z.int().min(0), size: Size.optional().describe('Default: the latest') }),
    output: z.object({ index: z.int(), size: Size, leaf_hash: z.string(), proof: Hashes }),
  },
  getConsistencyProof: {
    method: 'GET',
    path: '/api/v1/evidence/proofs/consistency',
    summary: 'The RFC 6962 proof that the log at one size extends the log at an earlier one',
    access: FIRST_PARTY,
    input: z.object({ from: Size, to: Size.optional().describe('Default: the latest') }),
    output: z.object({ from: Size, to: Size, proof: Hashes }),
  },
  listEvidenceRecords: {
    method: 'GET',
    path: '/api/v1/evidence/records',
    summary: 'Sealed records. Content that the viewer may not read appears only as ids',
    access: FIRST_PARTY_OR_KEY,
    action: 'audit:read',
    input: z.object({ ...filters, order, ...paging }),
    output: pageOf(EvidenceRecord).extend({
      not_searched: z.array(NotSearched).optional().describe('With `path`'),
      warning: z.string().optional().describe('Says that no record can have that `type`'),
    }),
  },
  downloadEvidenceRecords: {
    method: 'GET',
    path: '/api/v1/evidence/records/download',
    summary: 'Every matching record, as JSON Lines or CSV',
    access: FIRST_PARTY,
    action: 'audit:read',
    input: z.object({ ...filters, order, format: z.enum(['jsonl', 'csv']).default('jsonl') }),
    output: Raw,
  },
  streamEvidenceRecords: {
    method: 'GET',
    path: '/api/v1/evidence/records/stream',
    summary: 'Records as they are sealed, as server-sent events. It ends when the access to it does',
    access: FIRST_PARTY_OR_MONITOR,
    action: 'audit:read',
    headers: { last_event_id: 'last-event-id' },
    input: z.object({
      ...filters,
      from: z.int().min(0).optional().describe('The first index. Default: the next to be sealed'),
      last_event_id: z.int().min(0).optional(),
    }),
    output: Raw,
  },
  exportEvidence: {
    method: 'GET',
    path: '/api/v1/evidence/export',
    summary: 'The whole log, as `keystone audit verify` reads it',
    access: FIRST_PARTY,
    action: 'audit:read',
    input: NoInput,
    output: Raw,
  },
  listExposure: {
    method: 'GET',
    path: '/api/v1/evidence/exposure',
    summary: 'Who received a file, at which commits, and which AI responses used it; newest first',
    access: FIRST_PARTY,
    action: 'audit:read',
    input: z.object({ path: Path, space_id: Id.optional(), source_id: Id.optional(), ...period, ...paging }),
    output: pageOf(Exposure).extend({
      not_searched: z.array(NotSearched).describe('Empty if the answer is complete'),
      documents: z
        .array(z.object({ id: Id, space_id: Id, path: z.string(), readers: z.array(z.string()).describe('In words') }))
        .describe('The first 20 documents at the path that have their own readers, and who those are today'),
    }),
  },
  getUsage: {
    method: 'GET',
    path: '/api/v1/usage',
    summary: 'Retrievals, latency, tokens, redactions and denials by UTC day, and the top clients',
    access: FIRST_PARTY_OR_KEY,
    action: 'audit:read',
    input: z.object({ days: z.int().min(1).max(366).default(30).describe('How many days, ending with today') }),
    output: z.object({
      total: UsageFigures,
      days: z.array(UsageFigures.extend({ date: z.string() })),
      clients: z.array(z.object({ client: z.string().nullable(), retrievals: z.int() })),
    }),
  },
  getAdoption: {
    method: 'GET',
    path: '/api/v1/usage/adoption',
    summary: 'Active people by week, use by repository, client and tool, and the repositories that people miss',
    access: FIRST_PARTY_OR_KEY,
    action: 'audit:read',
    input: z.object({
      weeks: z.int().min(1).max(53).default(8).describe('How many weeks, ending with this one'),
      top: z.int().min(1).max(1000).default(10).describe('How many repositories and clients to list'),
    }),
    output: Adoption,
  },
  getEvidenceSettings: {
    method: 'GET',
    path: '/api/v1/evidence/settings',
    summary: 'How long queries are kept, and where checkpoints are sent',
    access: FIRST_PARTY,
    action: 'org:admin',
    input: NoInput,
    output: EvidenceSettings,
  },
  updateEvidenceSettings: {
    method: 'PATCH',
    path: '/api/v1/evidence/settings',
    summary: 'Changes the settings, and applies them before it answers',
    access: FIRST_PARTY,
    action: 'org:admin',
    input: z.object({
      query_retention_days: z.int().min(0).max(18_000).nullable().optional().describe('0 keeps none; null keeps all'),
      webhook_url: z
        .url({ protocol: /^https?$/ })
        .max(2000)
        .nullable()
        .optional()
        .describe('Gets each new checkpoint'),
    }),
    output: EvidenceSettings,
  },
  eraseEvidenceText: {
    method: 'POST',
    path: '/api/v1/evidence/erasures',
    summary: "Erases a person's queries, addresses, name and email from the records so far, and keeps their account",
    access: FIRST_PARTY,
    action: 'org:admin',
    input: z.object({ user_id: Id }),
    output: NoContent,
  },
});
