export const retrievalErrors = {
  'context.budget.invalid': [400, 'Send `token_budget` as a whole number of 1 or more, or leave it out.'],
  'context.space.repo_ambiguous': [409, 'Name the one that you mean.'],
  'context.repo.not_found': [
    404,
    'Check the name. If it is right, ask for access under Grant requests in the console. Or run `keystone grant request`.',
  ],
  'context.ref.not_found': [
    404,
    "Pass an indexed one as `ref`, or ask an admin of the space to add it to the source's refs.",
  ],
  'context.ref.no_repository': [400, 'Pass `repo_url` to select the one repository that `ref` belongs to.'],
  'context.file.not_found': [404, 'No such file. Check `path`, and the repository or source that it is in.'],
  'context.pattern.invalid': [
    400,
    'Correct `pattern`. With `regex` it is in RE2 syntax, and otherwise it is plain text.',
  ],
  'context.index.changed': [503, 'The index changed while it was being read. Try again.'],
  'context.lines.invalid': [400, 'Ask for lines that the file has, with `start_line` no later than `end_line`.'],
  'context.evidence.unavailable': [
    503,
    'The answer could not be recorded, so nothing was released. Try again shortly.',
  ],
  'context.history.off': [409, 'This source does not serve its history. An admin of its space can turn that on.'],
  'context.history.repo_required': [400, 'History is of one repository. Select it with `repo_url`.'],
  'context.history.unavailable': [
    503,
    "The repository's history has not been fetched yet. Try again once it has synced.",
  ],
  'context.commit.not_found': [404, 'No such commit. Pass the id of one that the history lists as `commit`.'],
  'limit.explore_time': [
    400,
    'The search took longer than KEYSTONE_EXPLORE_TIMEOUT_SECONDS. Narrow it with `repo_url`, `path` or more literal text.',
  ],
  'limit.query': [400, 'Send a shorter query, or ask the operator to raise KEYSTONE_MAX_QUERY_BYTES.'],
  'limit.rate': [429, 'Wait, or ask the operator to raise KEYSTONE_RATE_LIMIT_PER_MINUTE.'],
} as const;
