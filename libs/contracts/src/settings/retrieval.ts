import { z } from 'zod';
import { count, KB } from './kinds.ts';

const bytes = z.coerce.number().int().positive().optional();

export const retrievalSettings = {
  maxQueryBytes: count(32 * KB).describe('The longest query'),
  rateLimitPerMinute: count(1200).describe('Retrievals and reads that one person may make in a minute'),
  exploreTimeoutSeconds: count(30).describe('The longest that one grep or one look at history may search'),
  retrievalMaxPerLevel: count(50).describe('The most passages in one answer from each level of space'),
  retrievalCacheBytes: bytes.describe(
    'Memory for file text and small parts of the index in each retrieval process; if unset, an eighth of the memory of the machine or container, from 64 MB to 1 GB',
  ),
  retrievalDiskCacheBytes: bytes.describe(
    'Disk space for copies of the index, in `cache/` under the data folder; if unset, a quarter of that volume',
  ),
};
