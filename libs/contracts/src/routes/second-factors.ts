import { z } from 'zod';
import { Id, Name, NoContent, NoInput, OneTimeCode, pageOf, paging, Timestamp } from '../fields.ts';
import { defineRoutes, SIGN_IN } from '../route.ts';
import { User } from './identity.ts';

/** The page at which a person adds and removes their second factors. */
export const SECOND_FACTORS_PATH = '/sign-in/second-factors';

export const SecondFactor = z.object({
  id: Id,
  kind: z.enum(['totp', 'passkey']),
  name: z.string(),
  created_at: Timestamp,
  last_used_at: Timestamp.nullable(),
});
export type SecondFactor = z.infer<typeof SecondFactor>;

const Policy = z.object({ required: z.boolean().describe('Whether a password alone is refused') });
const recovery_codes = z.array(z.string()).describe('Shown only here. Each works once');
const onPolicy = { path: '/api/v1/second-factor-policy', access: SIGN_IN, output: Policy };

export const secondFactorRoutes = defineRoutes('identity', {
  listSecondFactors: {
    method: 'GET',
    path: '/api/v1/second-factors',
    summary: 'List your passkeys and authenticator apps',
    access: SIGN_IN,
    input: z.object({ user_id: Id.optional().describe("This person's instead, for an administrator") }),
    output: z.object({ items: z.array(SecondFactor), next_cursor: z.null(), recovery_codes_left: z.int() }),
  },
  startTotp: {
    method: 'POST',
    path: '/api/v1/second-factors/totp/setup',
    summary: 'Make a secret for an authenticator app. Nothing changes until it is confirmed',
    access: SIGN_IN,
    input: NoInput,
    output: z.object({
      secret: z.string().describe('In base32, to type into the app'),
      uri: z.string().describe('The same as an otpauth: URI, for a QR code'),
      setup: z.string().describe('Send this back with the first code'),
    }),
  },
  addTotp: {
    method: 'POST',
    path: '/api/v1/second-factors/totp',
    summary: 'Confirm an authenticator app with its first code',
    access: SIGN_IN,
    input: z.object({ setup: z.string().max(2000), code: OneTimeCode, name: Name.default('Authenticator app') }),
    output: SecondFactor.extend({
      recovery_codes: recovery_codes.optional().describe('Shown only here, with your first second factor'),
    }),
    status: 201,
  },
  removeSecondFactor: {
    method: 'DELETE',
    path: '/api/v1/second-factors/:second_factor_id',
    summary: 'Remove one of your passkeys or authenticator apps',
    access: SIGN_IN,
    input: z.object({ second_factor_id: Id.describe("The second factor's id") }),
    output: NoContent,
  },
  replaceRecoveryCodes: {
    method: 'POST',
    path: '/api/v1/second-factors/recovery-codes',
    summary: 'Replace your recovery codes',
    access: SIGN_IN,
    input: NoInput,
    output: z.object({ recovery_codes }),
  },
  resetSecondFactors: {
    method: 'DELETE',
    path: '/api/v1/users/:user_id/second-factors',
    summary: "Remove another person's second factors and recovery codes, and end their sign-ins",
    access: SIGN_IN,
    input: z.object({ user_id: Id.describe("The person's id") }),
    output: NoContent,
  },

  getSecondFactorPolicy: {
    ...onPolicy,
    method: 'GET',
    summary: 'Whether the organisation requires a second factor',
    action: 'org:admin',
    input: NoInput,
  },
  setSecondFactorPolicy: {
    ...onPolicy,
    method: 'PUT',
    summary: 'Require a second factor with every password, which ends the sign-ins made without one',
    action: 'org:owner',
    input: Policy,
  },
  listPeopleWithoutSecondFactor: {
    method: 'GET',
    path: '/api/v1/second-factor-policy/missing',
    summary: 'List the active people who have a password and no second factor',
    access: SIGN_IN,
    action: 'org:admin',
    input: z.object(paging),
    output: pageOf(User),
  },
});
