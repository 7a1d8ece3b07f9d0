import { type Settings, settingIn } from '@keystone/contracts';
import type { ProxySettings } from './proxy.ts';

/** How any program of Keystone's reaches the network. */
export type NetworkSettings = ProxySettings & Pick<Settings, 'caFile'>;
/** The same, with the outbound guard's exceptions. */
export type OutboundSettings = NetworkSettings & Pick<Settings, 'allowedHosts'>;

/** For the CLI and the endpoint agent, which read no other setting of the server's. */
export function networkSettings(env: NodeJS.ProcessEnv): NetworkSettings {
  const names = ['httpProxy', 'httpsProxy', 'noProxy', 'caFile'] as const;
  return Object.fromEntries(names.map((name) => [name, settingIn(env, name)]));
}
