import type { Caller, EditableName } from '@keystone/contracts';
import type { RevisedRow } from '@keystone/db';
import { sha256 } from '@keystone/runtime';
import { sql } from 'kysely';

type Locate = (input: Record<string, unknown>, caller: Caller) => RevisedRow;

function row(table: RevisedRow['table'], key: Record<string, unknown>): RevisedRow {
  const equalities = Object.entries(key).map(([column, value]) => sql`${sql.ref(column)} = ${value}`);
  return { table, where: sql.join(equalities, sql` and `) };
}

function byId(table: RevisedRow['table'], field: string): Locate {
  return (input) => row(table, { id: input[field] });
}

function ofOrganisation(table: RevisedRow['table']): Locate {
  return (_input, { organisation_id }) => row(table, { organisation_id });
}

/** The row that holds each editable thing, from the input of any of its routes. */
export const EDITABLE_ROWS: Record<EditableName, Locate> = {
  agentFile: ({ agent_file_id: id, space_id, path }) =>
    row('work_records', id ? { id } : { space_id, kind: 'agent_file', key: sha256(String(path).toLowerCase()) }),
  agentPolicy: ofOrganisation('agent_policies'),
  claim: byId('work_records', 'claim_id'),
  clientPolicy: ofOrganisation('oauth_client_policies'),
  codeHostLink: ({ user_id, connection_id }) =>
    row('code_host_links', { user_id, host: sql`(select url from connections where id = ${connection_id})` }),
  collaborationPolicy: ({ subject_id }) => row('collaboration_policies', { subject_id }),
  conclusion: byId('protected_conclusions', 'conclusion_id'),
  connection: byId('connections', 'connection_id'),
  contextAgent: (_input, { id }) => row('context_agents', { owner_id: id }),
  device: byId('devices', 'device_id'),
  dlpRules: ({ space_id }, { organisation_id }) => row('dlp_policies', { subject_id: space_id ?? organisation_id }),
  document: byId('documents', 'document_id'),
  evidenceSettings: ofOrganisation('evidence_settings'),
  grant: ({ space_id, principal_id }) => row('grants', { space_id, principal_id, origin: 'manual' }),
  group: byId('groups', 'group_id'),
  handoff: byId('work_records', 'handoff_id'),
  item: byId('context_items', 'item_id'),
  lens: byId('work_records', 'lens_id'),
  memory: byId('work_records', 'memory_id'),
  organisation: byId('organisations', 'organisation_id'),
  pairSession: byId('work_records', 'pair_session_id'),
  presenceSetting: (_input, { id }) => row('work_records', { user_id: id, kind: 'presence_opt_out' }),
  secondFactorPolicy: ofOrganisation('second_factor_policies'),
  serviceAccount: byId('service_accounts', 'service_account_id'),
  share: byId('work_records', 'share_id'),
  source: byId('sources', 'source_id'),
  space: byId('spaces', 'space_id'),
  sso: ofOrganisation('sso_connections'),
  ssoDomain: ({ domain }) => row('sso_domains', { domain }),
  user: byId('users', 'user_id'),
  webhook: byId('webhooks', 'webhook_id'),
};
