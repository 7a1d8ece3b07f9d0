// The file that `keystone apply` reads and `keystone export` writes. Its fields are those of the routes that it drives.
import { CollaborationPolicy, DlpRules, Id, Name, routes, Source, SpaceRole } from '@keystone/contracts';
import { z } from 'zod';

/** Says where a secret is, so that the file never holds one. */
const Secret = z.union(
  [z.strictObject({ env: z.string().min(1) }), z.strictObject({ file: z.string().min(1) })],
  'a secret does not go in this file, so write { env: NAME } or { file: PATH }',
);
export type Secret = z.infer<typeof Secret>;
const TextOrSecret = z.union([z.string(), Secret], 'expected text, { env: NAME } or { file: PATH }');

export interface BySubject<Value> {
  organisation?: Value;
  groups?: Record<string, Value>;
  people?: Record<string, Value>;
  service_accounts?: Record<string, Value>;
}

function bySubject<Value>(value: z.ZodType<Value>): z.ZodType<BySubject<Value>> {
  const byName = z.record(Name, value);
  return z.strictObject({ organisation: value, groups: byName, people: byName, service_accounts: byName }).partial();
}

const Dlp = z.strictObject({
  actions: DlpRules.shape.actions.default({}),
  patterns: DlpRules.shape.patterns.default([]),
});
export type Dlp = z.infer<typeof Dlp>;

const { space_id: _space, connection_id: _connection, ...sourceFields } = routes.createSource.input.shape;
const SourceEntry = z.strictObject({
  ...sourceFields,
  kind: Source.shape.kind.default('git'),
  token: Secret.optional(),
  private_key: Secret.optional(),
  username: TextOrSecret.optional(),
});
export type SourceEntry = z.infer<typeof SourceEntry>;

const SpaceSettings = z
  .strictObject({ grants: bySubject(SpaceRole), dlp: Dlp, sources: z.array(SourceEntry) })
  .partial();
export type SpaceSettings = z.infer<typeof SpaceSettings>;

const SpaceEntry = SpaceSettings.extend({ name: Name, id: Id.optional() });
export type SpaceEntry = z.infer<typeof SpaceEntry>;

const ConnectionEntry = z.strictObject({
  ...routes.createConnection.input.shape,
  token: Secret.optional(),
  private_key: Secret.optional(),
  oauth_client_secret: Secret.optional(),
  email: TextOrSecret.optional(),
  app_id: TextOrSecret.optional(),
  repositories: z.array(SpaceSettings.extend({ name: z.string().trim().min(1).max(1000) })).optional(),
});
export type ConnectionEntry = z.infer<typeof ConnectionEntry>;

const GroupEntry = z.strictObject({ name: Name, members: z.array(Name).optional() });
export type GroupEntry = z.infer<typeof GroupEntry>;

const Policies = z
  .strictObject({
    dlp: Dlp,
    collaboration: bySubject(CollaborationPolicy.shape.features),
    clients: z.strictObject(routes.setClientPolicy.input.shape),
    context_agents: z.strictObject(routes.setAgentPolicy.input.shape),
  })
  .partial();
export type Policies = z.infer<typeof Policies>;

export const Configuration = z
  .strictObject({
    version: z.literal([1, '1'], 'this release of Keystone reads version 1'),
    groups: z.array(GroupEntry),
    policies: Policies,
    organisation_space: SpaceSettings,
    spaces: z.array(SpaceEntry),
    connections: z.array(ConnectionEntry),
  })
  .partial();
export type Configuration = z.infer<typeof Configuration>;
