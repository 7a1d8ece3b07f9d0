import type { SettingName, Settings } from '@keystone/contracts';
import { operatorFetch } from '@keystone/remotes';
import { urlsOf } from '../addresses.ts';
import { readSettings } from '../settings.ts';
import { checkArchive } from './archive.ts';
import { type Finding, failed } from './finding.ts';
import { checkDataFolder, checkProgram, checkVariables } from './machine.ts';
import { checkMetrics } from './metrics.ts';
import { checkExposure, checkProcess } from './network.ts';
import { checkAuthorities, checkProxies } from './outbound.ts';
import { checkPostgres } from './postgres.ts';
import { checkRedis } from './queue.ts';

/** Checks the server that these settings start. It changes no data, and leaves an embedded database to its server. */
export async function diagnose(
  env: NodeJS.ProcessEnv,
  flags: Partial<Record<SettingName, string>>,
): Promise<Finding[]> {
  let settings: Settings;
  try {
    settings = readSettings(env, flags);
  } catch (error) {
    return (error as Error).message.split('\n').map((fault) => failed('settings', fault));
  }
  const { host, port, databaseUrl, publicUrl } = settings;
  const url = urlsOf({ address: host, port, family: '' }).local;
  const findings = await Promise.all([
    checkVariables(env),
    checkProgram('git', '--version', 'git sources'),
    checkProgram('ssh', '-V', 'ssh remotes'),
    checkDataFolder(settings),
    checkProcess('server', url, 'Start it with `keystone serve`, or name its port with --port.'),
    publicUrl
      ? checkProcess(
          'public URL',
          publicUrl,
          'Check its DNS name, its certificate and the proxy.',
          operatorFetch(settings),
        )
      : undefined,
    checkMetrics(url, settings),
    checkExposure(settings),
    checkAuthorities(settings),
    checkProxies(settings, env),
    settings.archive ? checkArchive(settings) : undefined,
    checkRedis(settings).catch((error: Error) => failed('Redis', error.message)),
    databaseUrl ? checkPostgres(settings) : undefined,
  ]);
  return findings.flatMap((found) => found ?? []);
}
