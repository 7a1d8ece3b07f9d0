import { z } from 'zod';
import { Id, NoContent, NoInput, pageOf, paging } from '../fields.ts';
import { defineRoutes, FIRST_PARTY_OR_KEY, SIGN_IN } from '../route.ts';

export const LeftBehind = z.object({
  kind: z.enum(['checkpoint_webhook', 'connection', 'service_account', 'space', 'webhook']),
  id: Id.describe("The thing's id. That of the checkpoint webhook is the organisation's"),
  name: z.string().describe('For a webhook, the origin that it sends to'),
  user_id: Id.describe('The person who left it'),
  user_email: z.string().nullable().describe('Null once they are erased'),
  advice: z.string().describe('What state it is in, and what to do about it'),
});
export type LeftBehind = z.infer<typeof LeftBehind>;

const takingOver = { method: 'POST', access: 'internal', action: 'org:admin', output: NoContent } as const;

export const leaverRoutes = {
  ...defineRoutes('identity', {
    listLeftBehind: {
      method: 'GET',
      path: '/api/v1/left-behind',
      summary: 'List the webhooks, service accounts, connections and spaces that people have left behind',
      access: FIRST_PARTY_OR_KEY,
      action: 'space:list',
      input: z.object({
        user_id: Id.optional().describe('Only what this person left or, if they are still here, would leave'),
        ...paging,
      }),
      output: pageOf(LeftBehind).extend({ warning: z.string().optional().describe('Says what was not looked for') }),
    },
    takeOver: {
      method: 'POST',
      path: '/api/v1/left-behind/take-over',
      summary: 'Become responsible for what a person left behind, and give their spaces a new admin',
      access: SIGN_IN,
      action: 'org:admin',
      input: z.strictObject({
        user_id: Id.optional().describe('All that this person left'),
        ids: z.array(Id).max(1000).default([]).describe('Only these things'),
        principal_id: Id.optional().describe(
          'The person or group to make admin of the spaces, which lets them read all that those hold',
        ),
      }),
      output: z.object({
        taken: z.array(LeftBehind),
        remaining: z.array(LeftBehind).describe('The spaces, if no admin was named for them'),
      }),
    },
  }),
  ...defineRoutes('collaboration', {
    takeOverWebhook: {
      ...takingOver,
      path: '/internal/take-over/webhook',
      summary: 'Make the caller responsible for a webhook',
      input: z.object({ webhook_id: Id }),
    },
  }),
  ...defineRoutes('indexer', {
    takeOverConnection: {
      ...takingOver,
      path: '/internal/take-over/connection',
      summary: 'Make the caller responsible for a connection',
      input: z.object({ connection_id: Id }),
    },
  }),
  ...defineRoutes('attribution-worker', {
    takeOverCheckpointWebhook: {
      ...takingOver,
      path: '/internal/take-over/checkpoint-webhook',
      summary: 'Make the caller responsible for the webhook that receives checkpoints',
      input: NoInput,
    },
  }),
};
