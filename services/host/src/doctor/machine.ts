import { execFile } from 'node:child_process';
import { access, constants } from 'node:fs/promises';
import { promisify } from 'node:util';
import { type SettingName, Settings, variableOf } from '@keystone/contracts';
import { diskSpace } from '@keystone/db';
import { reserveOf } from '../storage-watch.ts';
import { type Finding, failed, ok, warning } from './finding.ts';

const MB = 1024 ** 2;
const GB = 1024 ** 3;

/** Read by commands other than `serve`, so they are not settings of the server. */
const CLIENT_VARIABLES = /^KEYSTONE_(URL|TOKEN|NEW_SECRET|CONFIG_DIR|CLIENT_\w+|AGENT_\w+)$/;

export function checkVariables(env: NodeJS.ProcessEnv): Finding {
  const known = new Set((Object.keys(Settings.shape) as SettingName[]).map(variableOf));
  const unknown = Object.keys(env).filter(
    (name) => name.startsWith('KEYSTONE_') && !known.has(name) && !CLIENT_VARIABLES.test(name),
  );
  return unknown.length === 0
    ? ok('settings', 'All are valid.')
    : warning('settings', `The server ignores ${unknown.join(', ')}. Check the spelling.`);
}

export async function checkProgram(name: string, versionFlag: string, neededFor: string): Promise<Finding> {
  return promisify(execFile)(name, [versionFlag]).then(
    ({ stdout, stderr }) => ok(name, (stdout || stderr).trim()),
    () => warning(name, `It is not on the PATH. Install it to index ${neededFor}.`),
  );
}

export async function checkDataFolder(settings: Settings): Promise<Finding> {
  const { dataDir } = settings;
  try {
    await access(dataDir, constants.R_OK | constants.W_OK);
    const { free, total } = diskSpace(dataDir);
    const reserve = reserveOf(settings, total);
    const found = `${dataDir} has ${free < GB ? `${Math.floor(free / MB)} MB` : `${(free / GB).toFixed(1)} GB`} free.`;
    const rule = `New content is refused below ${Math.round(reserve / MB)} MB. Make room.`;
    if (free < reserve) return failed('data folder', `${found} The disk is full. ${rule}`);
    return free < reserve + GB ? warning('data folder', `${found} ${rule}`) : ok('data folder', found);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT'
      ? ok('data folder', `${dataDir} does not exist yet. \`keystone serve\` makes it.`)
      : failed('data folder', `${dataDir} cannot be written (${code}). Change its owner, or set KEYSTONE_DATA_DIR.`);
  }
}
