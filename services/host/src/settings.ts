import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type SettingName, Settings, settingIn, variableOf } from '@keystone/contracts';

/** The settings from the environment, with flags over them. */
export function readSettings(env: NodeJS.ProcessEnv, flags: Partial<Record<SettingName, string>> = {}): Settings {
  const names = Object.keys(Settings.shape) as SettingName[];
  const given = names.map((name) => [name, flags[name] ?? settingIn(env, name)]);
  const parsed = Settings.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) => `${variableOf(path[0] as SettingName)}: ${message}.`);
    throw new Error(faults.join('\n'));
  }
  const settings = parsed.data;
  if (settings.service.length > 0 && !settings.databaseUrl) {
    throw new Error(
      'Services in separate processes share Postgres. Set KEYSTONE_DATABASE_URL, or leave out --service.',
    );
  }
  return { ...settings, dataDir: resolve(settings.dataDir ?? join(homedir(), '.keystone', 'data')) };
}
