import { authenticate } from './authenticate.ts';
import {
  deleteCodeHostLink,
  getCodeHostLink,
  listCodeHostLinks,
  listMyCodeHosts,
  setCodeHostLink,
} from './code-hosts/links.ts';
import type { Service } from './context.ts';
import * as devices from './devices.ts';
import * as groups from './groups.ts';
import { createMcpKey, listMcpKeys, revokeMcpKey } from './keys.ts';
import { listLeftBehind } from './leavers/left-behind.ts';
import { takeOver } from './leavers/take-over.ts';
import { acceptInvitation, createInvitation, deleteInvitation, listInvitations } from './local/invitations.ts';
import { createResetLink, forgotPassword, resetPassword } from './local/reset.ts';
import { changePassword } from './local/set-password.ts';
import { login } from './login.ts';
import { getClientPolicy, setClientPolicy } from './oauth/client-policy.ts';
import {
  createOrganisation,
  deleteOrganisation,
  getOrganisation,
  listOrganisations,
  updateOrganisation,
} from './organisations.ts';
import { createScimToken, listScimTokens, revokeScimToken } from './scim/tokens.ts';
import {
  addTotp,
  listSecondFactors,
  removeSecondFactor,
  replaceRecoveryCodes,
  resetSecondFactors,
  startTotp,
} from './second-factor/factors.ts';
import { getSecondFactorPolicy, listPeopleWithoutSecondFactor, setSecondFactorPolicy } from './second-factor/policy.ts';
import * as serviceAccounts from './service-accounts.ts';
import * as signIns from './sign-ins.ts';
import { deleteSso, getSso, setSso, updateSso } from './sso/connections.ts';
import { deleteSsoDomain, getSsoDomain, listSsoDomains, setSsoDomain } from './sso/domains.ts';
import { deleteSsoIdentity, getSsoIdentity } from './sso/identities.ts';
import { createUser, deleteUser, getMe, getUser, listUsers, updateUser } from './users.ts';

export const handlers: Service['handlers'] = {
  authenticate,
  login,
  ...signIns,
  ...serviceAccounts,
  getClientPolicy,
  setClientPolicy,
  getMe,
  createOrganisation,
  listOrganisations,
  getOrganisation,
  updateOrganisation,
  deleteOrganisation,
  createUser,
  listUsers,
  getUser,
  updateUser,
  deleteUser,
  listLeftBehind,
  takeOver,
  createMcpKey,
  listMcpKeys,
  revokeMcpKey,
  createScimToken,
  listScimTokens,
  revokeScimToken,
  acceptInvitation,
  createInvitation,
  deleteInvitation,
  listInvitations,
  createResetLink,
  forgotPassword,
  resetPassword,
  changePassword,
  listSecondFactors,
  startTotp,
  addTotp,
  removeSecondFactor,
  replaceRecoveryCodes,
  resetSecondFactors,
  getSecondFactorPolicy,
  setSecondFactorPolicy,
  listPeopleWithoutSecondFactor,
  deleteSso,
  getSso,
  setSso,
  updateSso,
  deleteSsoDomain,
  getSsoDomain,
  listSsoDomains,
  setSsoDomain,
  deleteSsoIdentity,
  getSsoIdentity,
  deleteCodeHostLink,
  getCodeHostLink,
  listCodeHostLinks,
  listMyCodeHosts,
  setCodeHostLink,
  ...devices,
  ...groups,
};
