export const governanceErrors = {
  'policy.denied': [403, 'Ask an administrator, or an admin of the space, for access.'],
  'policy.unavailable': [503, 'No decision could be made, so nothing was released. Try again shortly.'],
  'policy.bundle.refused': [422, 'The last good bundle still serves. Mend this one, and reload.'],
  'dlp.policy.invalid': [400, 'Nothing was changed. `keystone dlp kinds` lists the kinds and groups.'],
  'dlp.rescan_unfinished': [
    409,
    'Nothing was erased, because stored text is still being rescanned. Check the policy, and erase again in a minute.',
  ],
  'dlp.value_gone': [409, 'Nothing was changed. Allow it for new text only, and then add the text again.'],
  'context.space.not_found': [
    404,
    'No such space. List yours with `keystone space list`, or ask an administrator for a grant.',
  ],
  'context.collab_policy.unavailable': [503, 'Your collaboration policy could not be resolved. Try again shortly.'],
  'feature.disabled': [403, 'Your collaboration policy turns this off. Ask an administrator to allow it.'],
  'space.permanent': [409, 'Only project spaces can be renamed or deleted.'],
  'space.personal': [403, 'A personal space takes no grants. Put what you want to share in a project space.'],
  'grant.not_found': [404, 'They hold no grant that was made by hand in this space.'],
  'grant.organisation_admin': [
    400,
    'The whole organisation can be a reader or a writer. Make a person or a group the admin.',
  ],
  'grant.mirrored': [409, 'This grant is mirrored from a code host. Remove the person there, or unlink their account.'],
  'principal.not_found': [404, 'No such person, group or service account. Check the id.'],
} as const;
