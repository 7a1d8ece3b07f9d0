import { existsSync } from 'node:fs';
import { errors, type Settings } from '@keystone/contracts';
import { openArchive } from '@keystone/evidence/archive';
import { newId } from '@keystone/runtime';
import { type Finding, failed, ok, warning } from './finding.ts';

/** The error's own next step is to run this command. */
const reasonOf = (error: unknown): string =>
  (error as Error).message.replace(errors['evidence.archive.unavailable'][1], '').trim();

/** Writes a small file to the archive, reads it back and removes it. */
export async function checkArchive(settings: Settings): Promise<Finding> {
  const { archive: location = '', databaseUrl } = settings;
  if (databaseUrl && location.startsWith('/') && !existsSync(location))
    return warning('archive', `${location} does not exist here. Every attribution-worker needs it.`);
  const archive = openArchive(settings);
  const name = `doctor-${newId()}`;
  try {
    await archive.put(name, Buffer.from(name));
    if (`${await archive.get(name)}` !== name) return failed('archive', `${location} did not return what was written.`);
  } catch (error) {
    return failed('archive', `${reasonOf(error)} Check KEYSTONE_ARCHIVE (${location}) and the right to use it.`);
  }
  return archive.remove(name).then(
    () => ok('archive', `${location} can be written and read.`),
    (error) =>
      warning('archive', `${reasonOf(error)} Nothing can be removed, so a deleted organisation's files will stay.`),
  );
}

/** Judges what `/metrics` gave. An archive can be written and still not be the one that holds the records. */
export function judgeArchiving(metrics: string): Finding | undefined {
  const gauge = (name: string): number => Number(new RegExp(`^keystone_${name} (\\S+)$`, 'm').exec(metrics)?.[1]);
  if (gauge('archives_failing') > 0)
    return failed('archiving', "Its last round failed, and the server's log says why. Check KEYSTONE_ARCHIVE.");
  const archived = gauge('archived_records');
  return archived > 0 ? ok('archiving', `${archived} records are in the archive.`) : undefined;
}
