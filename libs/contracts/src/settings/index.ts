import { z } from 'zod';
import { contextAgentSettings } from './context-agent.ts';
import { eventSettings } from './events.ts';
import { evidenceSettings } from './evidence.ts';
import { governanceSettings } from './governance.ts';
import { hostSettings } from './host.ts';
import { identitySettings } from './identity.ts';
import { indexerSettings } from './indexer.ts';
import { mailSettings } from './mail.ts';
import { mcpSettings } from './mcp.ts';
import { modelSettings } from './models.ts';
import { networkSettings } from './network.ts';
import { oauthSettings } from './oauth.ts';
import { operationSettings } from './operations.ts';
import { retrievalSettings } from './retrieval.ts';
import { workSettings } from './work.ts';

export const Settings = z.object({
  ...hostSettings,
  ...operationSettings,
  ...identitySettings,
  ...oauthSettings,
  ...mailSettings,
  ...governanceSettings,
  ...networkSettings,
  ...indexerSettings,
  ...retrievalSettings,
  ...workSettings,
  ...modelSettings,
  ...mcpSettings,
  ...evidenceSettings,
  ...eventSettings,
  ...contextAgentSettings,
});
export type Settings = z.output<typeof Settings> & { dataDir: string };
export type SettingName = keyof typeof Settings.shape;

/** `dataDir` is `KEYSTONE_DATA_DIR`, unless the setting's metadata names another `variable`. */
export function variableOf(name: SettingName): string {
  const stated = Settings.shape[name].meta()?.variable;
  return typeof stated === 'string' ? stated : `KEYSTONE_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

/** An empty variable counts as unset. Where either case is read, the lower wins, as it does for curl and git. */
export function settingIn(env: Record<string, string | undefined>, name: SettingName): string | undefined {
  const variable = variableOf(name);
  const lower = Settings.shape[name].meta()?.eitherCase ? env[variable.toLowerCase()] : undefined;
  return lower || env[variable] || undefined;
}
