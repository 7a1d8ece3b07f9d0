import type { RouteName } from './routes/index.ts';

interface Editable {
  /** Answers with an `ETag`. */
  read: RouteName;
  /** These honour `If-Match`, and answer with the new `ETag`. */
  writes: readonly RouteName[];
  /** It can be read before anyone has set it. */
  hasDefault?: true;
}

/** Everything that can be edited, with its routes. */
export const EDITABLE = {
  agentFile: { read: 'getAgentFile', writes: ['putAgentFile', 'deleteAgentFile'] },
  agentPolicy: { read: 'getAgentPolicy', writes: ['setAgentPolicy'], hasDefault: true },
  claim: { read: 'getClaim', writes: ['updateClaim', 'renewClaim', 'releaseClaim'] },
  clientPolicy: { read: 'getClientPolicy', writes: ['setClientPolicy'], hasDefault: true },
  codeHostLink: { read: 'getCodeHostLink', writes: ['setCodeHostLink', 'deleteCodeHostLink'] },
  collaborationPolicy: {
    read: 'getCollaborationPolicy',
    writes: ['setCollaborationPolicy', 'deleteCollaborationPolicy'],
    hasDefault: true,
  },
  conclusion: { read: 'getConclusion', writes: ['updateConclusion', 'deleteConclusion'] },
  connection: { read: 'getConnection', writes: ['updateConnection', 'deleteConnection'] },
  contextAgent: { read: 'getMyAgent', writes: ['updateMyAgent'], hasDefault: true },
  device: { read: 'getDevice', writes: ['updateDevice', 'bindDevice', 'revokeDevice'] },
  dlpRules: {
    read: 'getDlpRules',
    writes: ['updateDlpRules', 'resetDlpRules', 'allowDlpHit', 'disallowDlpHit', 'eraseDlpOriginals'],
    hasDefault: true,
  },
  document: { read: 'getDocument', writes: ['updateDocument', 'deleteDocument'] },
  evidenceSettings: { read: 'getEvidenceSettings', writes: ['updateEvidenceSettings'], hasDefault: true },
  grant: { read: 'getGrant', writes: ['setGrant', 'removeGrant'] },
  group: { read: 'getGroup', writes: ['updateGroup', 'deleteGroup'] },
  handoff: { read: 'getHandoff', writes: ['updateHandoff', 'deleteHandoff'] },
  item: { read: 'getItem', writes: ['updateItem', 'deleteItem'] },
  lens: { read: 'getLens', writes: ['updateLens', 'deleteLens'] },
  memory: { read: 'getMemory', writes: ['updateMemory', 'forgetMemory'] },
  organisation: { read: 'getOrganisation', writes: ['updateOrganisation', 'deleteOrganisation'] },
  pairSession: { read: 'getPairSession', writes: ['updatePairSession', 'deletePairSession'] },
  presenceSetting: { read: 'getPresenceSetting', writes: ['setPresenceSetting'], hasDefault: true },
  secondFactorPolicy: { read: 'getSecondFactorPolicy', writes: ['setSecondFactorPolicy'], hasDefault: true },
  serviceAccount: { read: 'getServiceAccount', writes: ['updateServiceAccount', 'deleteServiceAccount'] },
  share: { read: 'getShare', writes: ['updateShare', 'uploadShareFile', 'revokeShare'] },
  source: { read: 'getSource', writes: ['updateSource', 'deleteSource'] },
  space: { read: 'getSpace', writes: ['updateSpace', 'deleteSpace'] },
  sso: { read: 'getSso', writes: ['updateSso', 'setSso', 'deleteSso'] },
  ssoDomain: { read: 'getSsoDomain', writes: ['setSsoDomain', 'deleteSsoDomain'] },
  user: { read: 'getUser', writes: ['updateUser', 'deleteUser'] },
  webhook: { read: 'getWebhook', writes: ['updateWebhook', 'deleteWebhook'] },
} as const satisfies Record<string, Editable>;

export type EditableName = keyof typeof EDITABLE;
/** A route that answers with an `ETag` to edit by. */
export type EditableRead = (typeof EDITABLE)[EditableName]['read'];

const BY_ROUTE = new Map(
  (Object.entries(EDITABLE) as [EditableName, Editable][]).flatMap(([name, editable]) =>
    [editable.read, ...editable.writes].map((route) => [route, { name, ...editable }] as const),
  ),
);

/** What a route reads or writes, if that can be edited. */
export function editableOf(route: RouteName): (Editable & { name: EditableName }) | undefined {
  return BY_ROUTE.get(route);
}
