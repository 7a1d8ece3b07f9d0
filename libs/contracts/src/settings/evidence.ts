import { z } from 'zod';
import { count } from './kinds.ts';

export const evidenceSettings = {
  checkpointDir: z.string().optional().describe("A folder that gets a copy of each organisation's new checkpoints"),
  checkpointSeconds: count(300).describe('How often a new checkpoint is sent to the folder and to webhooks'),
  archive: z
    .string()
    .refine(
      (text) => text.startsWith('/') || (/^(s3|https?):\/\/[^/?#@]+(\/[^?#]*)?$/.test(text) && URL.canParse(text)),
      'expected the absolute path of a folder, s3://BUCKET/PREFIX or https://HOST/BUCKET/PREFIX',
    )
    .optional()
    .describe('Where old evidence moves to: a folder, `s3://BUCKET/PREFIX`, or `https://HOST/BUCKET/PREFIX`'),
  archiveAfterDays: z.coerce
    .number()
    .int()
    .min(0)
    .max(18_000)
    .default(90)
    .describe('How old a record is when it moves'),
  archiveSeconds: count(300).describe('How often the worker looks for records to move'),
  archiveRegion: z.string().default('us-east-1').describe("The bucket's region"),
  archiveAccessKeyId: z.string().optional().describe('The id of an access key for the bucket'),
  archiveSecretAccessKey: z.string().optional().describe("That key's secret"),
};
