import type { Settings } from '@keystone/contracts';
import { type Archive, unavailable } from './archive.ts';
import { folderArchive } from './folder.ts';
import { s3Archive } from './s3.ts';

export type { Archive };

export function openArchive(settings: Settings): Archive {
  const { archive: location } = settings;
  if (!location) throw unavailable('Records have been archived, and KEYSTONE_ARCHIVE is not set.');
  return location.startsWith('/') ? folderArchive(location) : s3Archive(location, settings);
}
