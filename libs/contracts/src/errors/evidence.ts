export const evidenceErrors = {
  'context.attribution.not_found': [404, 'No such attribution. Pass the `attribution_id` of one of your retrievals.'],
  'evidence.beyond_log': [400, 'The size of the log is the second line of GET /api/v1/evidence/checkpoint.'],
  'evidence.type.unknown': [
    400,
    'No record has that type. Give one such as grant.set, a kind such as grant, or a label such as Retrieval.',
  ],
  'evidence.not_verified': [409, 'Keep a copy of the database, and compare it with an earlier export or backup.'],
  'evidence.damaged': [500, 'The log does not match its own checkpoint. Run `keystone audit verify`.'],
  'evidence.archive.unavailable': [
    503,
    'Older records are in the archive, which cannot be reached. Try again, or ask the operator to run `keystone doctor`.',
  ],
  'evidence.archive.damaged': [
    500,
    'A file of the archive is missing or altered. Ask the operator to put it back from a copy of the archive.',
  ],
} as const;
