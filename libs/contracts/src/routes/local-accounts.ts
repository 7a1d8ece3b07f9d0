import { z } from 'zod';
import { Email, Id, Name, NoContent, OneTimeCode, Password, pageOf, paging, Timestamp } from '../fields.ts';
import { OrganisationRole } from '../model.ts';
import { defineRoutes, SIGN_IN } from '../route.ts';
import { User } from './identity.ts';

export const Invitation = z.object({
  id: Id,
  email: z.string(),
  role: OrganisationRole,
  inviter_id: Id,
  status: z.enum(['open', 'suspended']).describe('`suspended` while its inviter is disabled or could not make it'),
  created_at: Timestamp,
  expires_at: Timestamp,
});
export type Invitation = z.infer<typeof Invitation>;

/** What the `proof` of `createResetLink` holds, in an envelope for this purpose. */
export const RESET_LINK_PURPOSE = 'reset link';
export const ResetLinkRequest = z.object({
  email: Email.optional(),
  organisation: Name.optional(),
  remove_second_factors: z.boolean().default(false),
});
export type ResetLinkRequest = z.infer<typeof ResetLinkRequest>;

const token = z.string().trim().max(200).describe('The `token` in the link');
const forAdministrators = { access: SIGN_IN, action: 'org:admin' };

export const localAccountRoutes = defineRoutes('identity', {
  createInvitation: {
    ...forAdministrators,
    method: 'POST',
    path: '/api/v1/invitations',
    summary: 'Invite someone who has no account. It replaces an earlier invitation to them',
    input: z.object({ email: Email, role: OrganisationRole.default('member') }),
    output: Invitation.extend({
      url: z.string().describe('Shown only here'),
      delivery: z.enum(['emailed', 'failed', 'none']).describe('Unless it was `emailed`, pass the link on yourself'),
      warning: z.string().optional().describe('Says that an earlier invitation was replaced'),
    }),
    status: 201,
  },
  listInvitations: {
    ...forAdministrators,
    method: 'GET',
    path: '/api/v1/invitations',
    summary: 'List open invitations, by email',
    input: z.object({ all: z.boolean().default(false).describe('List suspended ones too'), ...paging }),
    output: pageOf(Invitation),
  },
  deleteInvitation: {
    ...forAdministrators,
    method: 'DELETE',
    path: '/api/v1/invitations/:invitation_id',
    summary: 'Withdraw an invitation',
    input: z.object({ invitation_id: Id.describe("The invitation's id") }),
    output: NoContent,
  },
  acceptInvitation: {
    method: 'POST',
    path: '/api/v1/auth/invitation/accept',
    summary: 'Create the account that an invitation offers',
    access: 'open',
    input: z.object({
      token,
      name: Name,
      password: Password.optional().describe('Needed unless the organisation requires single sign-on'),
    }),
    output: User,
    status: 201,
  },

  changePassword: {
    method: 'POST',
    path: '/api/v1/me/password',
    summary: 'Change your password, and end your other sign-ins',
    access: SIGN_IN,
    input: z.object({ current_password: z.string().max(1024), new_password: Password, code: OneTimeCode.optional() }),
    output: NoContent,
  },
  forgotPassword: {
    method: 'POST',
    path: '/api/v1/auth/password/forgot',
    summary: 'Email a reset link. The answer is the same whether or not the email has an account',
    access: 'open',
    input: z.object({ email: Email }),
    output: NoContent,
  },
  resetPassword: {
    method: 'POST',
    path: '/api/v1/auth/password/reset',
    summary: "Set a password with a reset link's token, and end every sign-in",
    access: 'open',
    input: z.object({ token, password: Password, code: OneTimeCode.optional() }),
    output: NoContent,
  },
  createResetLink: {
    method: 'POST',
    path: '/api/v1/auth/password/reset-links',
    summary: "Make a reset link, for `keystone reset-password`. It takes the server's secret, and no sign-in will do",
    access: 'open',
    input: z.object({ proof: z.string().max(4000).describe('The request, encrypted under KEYSTONE_SECRET') }),
    output: z.object({ email: z.string(), organisation_id: Id, url: z.string(), expires_at: Timestamp }),
    status: 201,
  },
});
