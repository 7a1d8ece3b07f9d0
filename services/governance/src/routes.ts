import * as accessReview from './access-review.ts';
import * as bulk from './bulk/change-spaces.ts';
import { selectSpaces } from './bulk/select-spaces.ts';
import { checkPolicy } from './check-policy.ts';
import * as collaborationPolicies from './collaboration-policies.ts';
import type { Service } from './context.ts';
import { authorise, decide, decideEach, decideSpaces } from './decide.ts';
import * as dlpAllowed from './dlp-allowed.ts';
import { listDlpFindings } from './dlp-findings.ts';
import { dlpPoliciesFor } from './dlp-policies.ts';
import { eraseDlpOriginals, previewDlpRules } from './dlp-rescans.ts';
import { getDlpRules, listDlpKinds, resetDlpRules, updateDlpRules } from './dlp-rules.ts';
import type { Governance } from './engine.ts';
import { createGrantRequest, listMyGrantRequests, withdrawGrantRequest } from './grant-requests/asking.ts';
import * as deciding from './grant-requests/deciding.ts';
import { getGrant, listGrants, removeGrant, setGrant } from './grants.ts';
import { mirrorGrants } from './mirrored-grants.ts';
import {
  createSpace,
  deleteSpace,
  getSpace,
  listSpaces,
  setAcceptance,
  setConfirmation,
  updateSpace,
} from './spaces.ts';

export const handlers: Service<Governance>['handlers'] = {
  authorise,
  decide,
  decideEach,
  decideSpaces,
  checkPolicy,
  getDlpPolicies: (call, { space_ids }) => dlpPoliciesFor(call, space_ids),
  createSpace,
  listSpaces,
  getSpace,
  updateSpace,
  deleteSpace,
  confirmSpace: setConfirmation(true),
  unconfirmSpace: setConfirmation(false),
  acceptSpace: setAcceptance(true),
  unacceptSpace: setAcceptance(false),
  listGrants,
  getGrant,
  setGrant,
  removeGrant,
  mirrorGrants,
  selectSpaces,
  ...bulk,
  createGrantRequest,
  listMyGrantRequests,
  withdrawGrantRequest,
  ...deciding,
  ...collaborationPolicies,
  ...accessReview,
  listDlpKinds,
  getDlpRules,
  updateDlpRules,
  resetDlpRules,
  previewDlpRules,
  eraseDlpOriginals,
  ...dlpAllowed,
  listDlpFindings,
  getPolicyStatus: async ({ bundles }) => bundles.status(),
  reloadPolicy: ({ bundles }) => bundles.reload(),
};
