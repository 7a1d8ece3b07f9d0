/** As much of JSON Schema as routes and tools use. */
export interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
  minimum?: number;
  minItems?: number;
}

export type Fields = Record<string, unknown>;
/** The id of one thing of each kind, by the name of the fields that take it. */
export type Things = Record<string, string>;

/** Fields that take an id and are not named for its kind. */
const KIND_OF: Record<string, string> = {
  id: 'document_id',
  lens: 'lens_id',
  principal_id: 'user_id',
  requesterId: 'user_id',
  resource: 'space_id',
  subject_id: 'user_id',
  supersedes: 'memory_id',
  to: 'user_id',
};
/** Named like ids, but chosen by the caller or by another system. */
const NOT_OURS = ['app_id', 'client_id', 'host_user_id', 'last_event_id', 'oauth_client_id', 'request_id'];

/** The kind of id that a field takes, if it takes one. */
export function kindOf(field: string): string | undefined {
  return KIND_OF[field] ?? (/_ids?$/.test(field) && !NOT_OURS.includes(field) ? field.replace(/s$/, '') : undefined);
}

const VALID: Fields = {
  confidence: 0.5,
  domain: 'example.com',
  email: 'someone@example.com',
  filename: 'notes.md',
  fingerprint: 'f'.repeat(32),
  host_user_id: '7',
  path: 'AGENTS.md',
  tool: 'keystone_policy_check',
};
/** What an endpoint needs beyond what its schema requires. */
const NEEDED: Record<string, Fields> = {
  classifyItems: { source_type: 'none' },
  importItems: { format: 'markdown' },
  update_content: { title: 'Changed' },
};

/** Optional fields that an endpoint is useless without. Left out, a connection's `url` would be a public host. */
const ALSO_REQUIRED: Record<string, string[]> = {
  createConnection: ['url', 'token'],
  createClaim: ['space_id'],
  takeOver: ['user_id'],
  ...Object.fromEntries(
    ['bulkGrant', 'bulkRevoke', 'bulkConfirm', 'bulkSync', 'change_spaces:sync'].map((name) => [name, ['space_ids']]),
  ),
  'change_spaces:grant': ['space_ids', 'principal_id'],
  'change_spaces:revoke': ['space_ids', 'principal_id'],
  ...Object.fromEntries(
    [
      'readContext',
      'agentReadContext',
      'keystone_context_read',
      'history',
      'agentHistory',
      'keystone_context_history',
    ].map((name) => [name, ['source_id']]),
  ),
  'keystone_handoff:create': ['to', 'summary'],
  'keystone_handoff:accept': ['handoff_id'],
  'keystone_handoff:complete': ['handoff_id'],
  'keystone_work_claim:claim': ['task', 'space_id'],
  'keystone_work_claim:renew': ['claim_id'],
  'keystone_work_claim:release': ['claim_id'],
};

export const isAddress = (field: string): boolean => /(^|_)url$|^issuer$/.test(field);
const plain = (schema: Schema): Schema => (schema.anyOf?.[0] ? plain(schema.anyOf[0]) : schema);
const typeOf = ({ type }: Schema): string | undefined => [type].flat()[0];

/** The place of each field that takes free text or an id, however deep: `claim.entities.people`. */
export function textFieldsOf(given: Schema, place: string[] = []): string[][] {
  const schema = plain(given);
  if (schema.items) return textFieldsOf(schema.items, place);
  if (schema.properties)
    return Object.entries(schema.properties).flatMap(([name, field]) => textFieldsOf(field, [...place, name]));
  // An upload's bytes have no type.
  const isText = typeOf(schema) === 'string' || place.at(-1) === 'content';
  return isText && !schema.enum && !('const' in schema) ? [place] : [];
}

export interface Filling {
  things: Things;
  /** A server on loopback, for every field that Keystone might connect to. */
  address: string;
}

/** The least valid request to an endpoint, with `value` at `place`. It throws if it needs an id that `things` lacks. */
export function requestTo(
  endpoint: { name: string; schema: Schema },
  { things, address }: Filling,
  place: string[] = [],
  value?: string,
): Fields {
  function fill(given: Schema, name: string, rest: string[] | undefined): unknown {
    const schema = plain(given);
    if (schema.items) return rest || schema.minItems ? [fill(schema.items, name, rest)] : [];
    if (typeOf(schema) === 'object') {
      const wanted = [...(schema.required ?? []), ...(ALSO_REQUIRED[endpoint.name] ?? []), rest?.[0]];
      const fields = Object.entries(schema.properties ?? {}).filter(([field]) => wanted.includes(field));
      return Object.fromEntries(
        fields.map(([field, inner]) => [field, fill(inner, field, field === rest?.[0] ? rest.slice(1) : undefined)]),
      );
    }
    if (rest) return value;
    if (schema.enum) return schema.enum[0];
    const kind = kindOf(name);
    if (kind && !things[kind]) throw new Error(`${endpoint.name} takes ${name}. Make one in e2e/promises/furnish.ts.`);
    if (kind) return things[kind];
    if (isAddress(name)) return `${address}/acme/sample.git`;
    if (VALID[name] !== undefined) return VALID[name];
    if (typeOf(schema) === 'integer') return Math.max(schema.minimum ?? 1, 1);
    return typeOf(schema) === 'boolean' ? false : 'refund sample';
  }
  return { ...NEEDED[endpoint.name], ...(fill(endpoint.schema, '', place) as Fields) };
}
