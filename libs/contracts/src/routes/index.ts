import type { z } from 'zod';
import { bulkRoutes } from './bulk.ts';
import { connectionRoutes } from './connections.ts';
import { contextAgentRoutes } from './context-agent.ts';
import { contextItemRoutes } from './context-items.ts';
import { decisionRoutes } from './decisions.ts';
import { agentRoutes, deviceRoutes } from './devices.ts';
import { dlpRoutes } from './dlp.ts';
import { documentRoutes } from './documents.ts';
import { embeddingRoutes } from './embeddings.ts';
import { eventRoutes } from './events.ts';
import { evidenceRoutes } from './evidence.ts';
import { exploringRoutes } from './exploring.ts';
import { grantRequestRoutes } from './grant-requests.ts';
import { historyRoutes } from './history.ts';
import { identityRoutes } from './identity.ts';
import { indexerRoutes } from './indexer.ts';
import { keyRoutes } from './keys.ts';
import { leaverRoutes } from './leavers.ts';
import { localAccountRoutes } from './local-accounts.ts';
import { oauthRoutes } from './oauth.ts';
import { policyRoutes } from './policy.ts';
import { retrievalRoutes } from './retrieval.ts';
import { scimRoutes } from './scim.ts';
import { secondFactorRoutes } from './second-factors.ts';
import { sourceHealthRoutes } from './source-health.ts';
import { spaceRoutes } from './spaces.ts';
import { ssoRoutes } from './sso.ts';
import { workRoutes } from './work/index.ts';

/** The route table. It gives the server its routes and validation, the typed client, and the OpenAPI document. */
export const routes = {
  ...agentRoutes,
  ...connectionRoutes,
  ...decisionRoutes,
  ...deviceRoutes,
  ...dlpRoutes,
  ...policyRoutes,
  ...documentRoutes,
  ...embeddingRoutes,
  ...evidenceRoutes,
  ...identityRoutes,
  ...oauthRoutes,
  ...indexerRoutes,
  ...keyRoutes,
  ...leaverRoutes,
  ...localAccountRoutes,
  ...scimRoutes,
  ...secondFactorRoutes,
  ...ssoRoutes,
  ...retrievalRoutes,
  ...exploringRoutes,
  ...historyRoutes,
  ...spaceRoutes,
  ...bulkRoutes,
  ...grantRequestRoutes,
  ...sourceHealthRoutes,
  ...workRoutes,
  ...eventRoutes,
  ...contextItemRoutes,
  ...contextAgentRoutes,
};

export type RouteName = keyof typeof routes;
export const routeNames = Object.keys(routes) as RouteName[];

/** What a client sends. */
export type Request<Name extends RouteName> = z.input<(typeof routes)[Name]['input']>;
/** What a handler gets: validated, with defaults filled in. */
export type Input<Name extends RouteName> = z.output<(typeof routes)[Name]['input']>;
export type Output<Name extends RouteName> = z.output<(typeof routes)[Name]['output']>;

export * from './bulk.ts';
export * from './connections.ts';
export * from './context-agent.ts';
export * from './context-items.ts';
export * from './decisions.ts';
export * from './devices.ts';
export * from './dlp.ts';
export * from './documents.ts';
export { HUB_MODEL_NAME } from './embeddings.ts';
export * from './events.ts';
export * from './evidence.ts';
export * from './exploring.ts';
export * from './grant-requests.ts';
export * from './history.ts';
export * from './identity.ts';
export * from './indexer.ts';
export * from './keys.ts';
export * from './leavers.ts';
export * from './local-accounts.ts';
export * from './oauth.ts';
export * from './policy.ts';
export * from './retrieval.ts';
export * from './scim.ts';
export * from './second-factors.ts';
export * from './source-health.ts';
export * from './spaces.ts';
export * from './sso.ts';
export * from './work/index.ts';
