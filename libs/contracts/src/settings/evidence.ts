import { z } from 'zod';
import { count } from './kinds.ts';

export const evidenceSettings = {
  checkpointDir: z.string().optional().describe("A folder that gets a copy of each organisation's new checkpoints"),
  checkpointSeconds: count(300).describe('How often a new checkpoint is sent to the folder and to webhooks'),
};
