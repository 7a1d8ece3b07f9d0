export const identityErrors = {
  'auth.login.failed': [401, 'The email or password is wrong. Check both and try again.'],
  'auth.login.throttled': [429, 'Too many sign-ins have failed. Wait, then try again.'],
  'auth.organisation.required': [400, 'This email is in several organisations. Name one as `organisation`.'],
  'page.form_expired': [403, 'This form has expired, or cookies are blocked. Go back, reload the page and try again.'],
  'organisation.not_found': [404, 'No such organisation. List them with GET /api/v1/organisations.'],
  'organisation.name_taken': [409, 'An organisation has that name. Choose another.'],
  'organisation.has_operator': [
    409,
    "The operator's organisation cannot be deleted. Hand the operator's role on first.",
  ],
  'user.not_found': [404, 'No such person. List them with `keystone user list`.'],
  'user.email_taken': [409, 'A person in this organisation has that email. Change their account instead.'],
  'user.last_owner': [409, 'The last owner cannot be removed. Make someone else an owner first.'],
  'user.operator': [409, 'The operator stays an active owner. Make another owner the operator first.'],
  'user.changed': [409, 'Someone else changed this person at the same moment. Look again, then retry.'],
  'left_behind.not_found': [
    404,
    'That is not left behind. Someone may have taken it over. See `keystone user left-behind`.',
  ],
  'left_behind.admin.invalid': [400, "A space's new admin must be an active person who stays, or a group with one."],
  'group.not_found': [404, 'No such group. List them with `keystone group list`.'],
  'group.name_taken': [409, 'A group has that name. Use it, or choose another name.'],
} as const;
