import { type ErrorCode, errors, KeystoneError } from '@keystone/contracts';

/** What to do next in the console, where the catalogue's advice is for a program or a terminal. */
const NEXT_STEPS: Partial<Record<ErrorCode, string>> = {
  'auth.required': 'Your sign-in has ended.',
  'auth.second_factor.required': 'Enter a code from your authenticator app, or a recovery code.',
  'connection.credential.refused': 'An owner should check the credential, and replace it under Edit.',
  'connection.namespace.not_found':
    'Check its name and that the credential can see it. If it was renamed, an owner gives the new name under Edit.',
  'context.attribution.not_found': 'There is no such retrieval, or it is not open to you.',
  'context.budget.invalid': 'The token budget must be a whole number of 1 or more.',
  'context.file.not_found': 'There is no such file, or it is not open to you.',
  'context.lines.invalid': 'The file has no such lines.',
  'context.repo.not_found': 'Check the name. If it is right, ask for access under Grant requests.',
  'context.space.repo_ambiguous': 'Choose one of those spaces.',
  'document.not_found': 'No such document. It may have been deleted, or closed to you.',
  'evidence.damaged': 'The log does not match its own checkpoint. Verify it under Audit.',
  'memory.superseded': 'It has been superseded. Change the newer memory instead.',
  'principal.not_found': 'No such person, group or service account.',
  'request.cursor.invalid': 'Reload the page.',
  'request.invalid': '',
  'request.precondition_failed': 'Someone else is changing this at the same moment. Try again.',
  'route.not_found': 'Reload the page, since Keystone may have been upgraded.',
  'server.overloaded': 'The server is busy. Try again shortly.',
  'server.unreachable': 'Check your connection and try again. If it lasts, tell whoever runs Keystone.',
  'service.unavailable': 'Try again shortly. If it lasts, tell whoever runs Keystone.',
  'source.host_key.mismatch':
    'If the host really changed its key, an admin of the space must give the source the new one.',
  'source.ref.not_found': 'Under Edit, give a branch or tag that exists.',
  'work.version_conflict': 'Nothing was changed. Look at it again, then retry.',
};

/** A command, a field of the API or a route. */
const FOR_PROGRAMS = /`|\b(GET|POST) \//;

const REWORDINGS = (Object.keys(errors) as ErrorCode[])
  .map((code) => {
    const advice: string = errors[code][1];
    const plain = advice.split(/(?<=\.) /).filter((sentence) => !FOR_PROGRAMS.test(sentence));
    return { advice, plain: NEXT_STEPS[code] ?? plain.join(' ') };
  })
  .filter(({ advice, plain }) => advice !== plain);

/** The notices of a search are written for agents. A person chooses the same things in the search form. */
const IN_NOTICES: [string | RegExp, string][] = [
  ['No repo_url was given', 'No repository was chosen'],
  ['That repo_url selects', 'That repository selects'],
  ['Pass one as space_id, or scope "all".', 'Choose one under Space, or clear it to search every space.'],
  ['run `keystone grant request` or open Grant requests in the console', 'open Grant requests'],
  ['pass one of these as space_id', 'open one of these spaces'],
  ['Try without `path` and `language`.', 'Try with Paths and Language empty.'],
  ['Try without `kind`.', 'Try with Kind set to Everything.'],
  ['of that `kind`', 'of that kind'],
  ['turns it on with `keystone model on`', 'turns it on under Get started'],
  ['Ask with a larger token_budget.', 'Raise the token budget.'],
  ['Read on from start_line', 'Read on from line'],
  [', since `regex` is not set', ', not as a regular expression'],
  [' `references` lists them.', ''],
  // A space's id follows its quoted name.
  [/(?<=") \([\da-f-]{36}\)/g, ''],
];

/** A message of the server's, such as a notice or why a sync failed, without its advice for programs. */
export function inPlainWords(message: string): string {
  const found = REWORDINGS.find(({ advice }) => message.endsWith(advice));
  if (found) return (message.slice(0, -found.advice.length) + found.plain).trim();
  return IN_NOTICES.reduce((text, [phrase, plain]) => text.replace(phrase, plain), message);
}

/** `claim.entities.people.2: ` at the start of a sentence. */
const FIELD_AT_FAULT = /(?<=^|\. )(?:\w+\.)*?([a-z]\w*)(?:\.(\d+))?: /g;

/** What a person is told of an error. `labelOf` gives the label that a form has for a field of the API. */
export function explain(error: Error, labelOf: (field: string) => string | undefined = () => undefined): string {
  if (!(error instanceof KeystoneError)) return error.message;
  // The server names the feature as the API does, and the page already shows which it is.
  if (error.code === 'feature.disabled') return errors[error.code][1];
  const plain = inPlainWords(error.message) || 'That did not work. Reload the page and try again.';
  if (error.status !== 400) return plain;
  return plain.replace(FIELD_AT_FAULT, (_, field: string, index: string | undefined) => {
    const words = field.replace(/_ids?$/, '').replaceAll('_', ' ');
    const label = labelOf(field) ?? words.charAt(0).toUpperCase() + words.slice(1);
    return `${label}${index ? ` (entry ${Number(index) + 1})` : ''}: `;
  });
}
