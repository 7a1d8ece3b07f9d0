// Each type of record as a sentence. A type with no entry here does not compile.
import type { EvidenceRecord, RecordType } from '@keystone/contracts';
import { type LoggedKind, type Names, quoted } from './names.ts';
import { counted, dlpChanges, listed, userChanges } from './sentence-parts.ts';

/** Gives what follows the actor's name. */
type Predicate = (record: EvidenceRecord, names: Names) => string;

const words = (value: unknown): string => `${value}`.replaceAll('_', ' ');
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
/** The text, if the record has the field. Older records lack some, and text can be hidden or erased. */
const given = (value: unknown, text: (value: string) => string): string =>
  value === undefined || value === null ? '' : text(`${value}`);
const space: Predicate = ({ space_id }, names) => names.of(space_id, 'space');
const inSpace: Predicate = (record, names) => given(record.space_id, () => ` in ${space(record, names)}`);
const changed = ({ changed }: EvidenceRecord): string =>
  list(changed).length > 0 ? ` (${list(changed).map(words).join(', ')})` : '';
const from = ({ address }: EvidenceRecord): string => given(address, (one) => ` from ${one}`);

const METHODS: Record<string, string> = {
  password: ' with a password',
  sso: ' with single sign-on',
  invitation: ' with an invitation',
  client_credentials: ' with its secret',
};

const FACTORS: Record<string, string> = {
  totp: 'an authenticator app',
  passkey: 'a passkey',
  recovery_code: 'a recovery code',
};
const factor = ({ second_factor }: EvidenceRecord): string => FACTORS[`${second_factor}`] ?? 'a second factor';

function reclassified({ classification, previous_classification: before }: EvidenceRecord): string {
  return before && before !== classification ? `, from ${before} to ${classification}` : '';
}

/** About the record's subject, which is a thing that the log names. */
function did(verb: string, kind: LoggedKind, after: Predicate = () => ''): Predicate {
  return (record, names) => `${verb} ${names.subject(kind, record)}${inSpace(record, names)}${after(record, names)}`;
}

/** About the record's subject, which is in the directory. */
function didTo(verb: string, noun: string, after: Predicate = () => ''): Predicate {
  return (record, names) => `${verb} ${names.of(record.subject_id, noun)}${after(record, names)}`;
}

/** The log holds no text of shared work, so it is known by its space and by whom it is addressed to. */
function work(deed: string): Predicate {
  return (record, names) => {
    const others = list(record.audience).filter((id) => id !== record.actor_id);
    const shared =
      others.length > 0 ? `, shared with ${listed(others.map((id) => names.of(id, 'account or group')))}` : '';
    return `${deed}${inSpace(record, names)}${reclassified(record)}${shared}`;
  };
}

function document(verb: string): Predicate {
  return (record, names) =>
    record.status === 'draft' && !names.get(record.subject_id)
      ? `${verb} a draft${inSpace(record, names)}`
      : did(verb, 'document', reclassified)(record, names);
}

function grantee({ subject_id, principal_type: type, organisation_id }: EvidenceRecord, names: Names): string {
  if (subject_id === organisation_id) return 'every member of the organisation';
  return names.of(subject_id, type === 'user' || type === undefined ? 'person' : words(type));
}

const mirrored: Predicate = ({ origin }, names) =>
  origin === undefined || origin === 'manual' ? '' : `, following ${names.logged('connection', origin)}`;

function retrieval(record: EvidenceRecord, names: Names): string {
  const { kind, query, erased, passages = [] } = record;
  const verbs: Record<string, string> = {
    read: 'read a file',
    browse: 'browsed',
    grep: 'ran grep',
    symbol: 'looked up a symbol',
    history: 'read history',
  };
  const hidden = record.withheld?.includes('query') ? 'a query that is hidden from you' : undefined;
  const asked = query ? quoted(query) : erased?.includes('query') ? 'a query that is erased' : hidden;
  return `${verbs[`${kind}`] ?? 'searched'}${given(asked, (text) => ` for ${text}`)}${inSpace(record, names)} and received ${counted(passages.length, 'passage')}`;
}

const disclosure: Predicate = ({ kind, owner_id, requester_id, disclosable }, names) =>
  kind === 'access_request'
    ? `${disclosable ? 'shared something with' : 'withheld an answer from'} ${names.of(requester_id)} in person`
    : `${kind === 'check' ? 'checked a claim with' : 'asked'} the agent of ${names.of(owner_id)}, and ${disclosable ? 'was answered' : 'was told nothing'}`;

function erasure({ owners, queries_before }: EvidenceRecord, names: Names): string {
  if (queries_before !== undefined)
    return `erased the queries before record ${queries_before}, which were past their retention`;
  const things = list(owners).map((owner) => {
    const [kind, id] = `${owner}`.split(':');
    if (kind === 'user') return names.of(id);
    return `a deleted ${words(kind)}`;
  });
  return `erased the log’s text about ${listed([...new Set(things)])}`;
}

const invitee: Predicate = ({ subject_id }, names) => names.get(subject_id)?.name ?? 'someone';
const dlpScope: Predicate = (record, names) => (record.space_id ? space(record, names) : 'the organisation');
const collaborator: Predicate = ({ subject_id, organisation_id }, names) =>
  subject_id === organisation_id ? 'the organisation' : names.of(subject_id, 'person or group');
const client: Predicate = (record, names) =>
  record.client_name
    ? `the OAuth client ${quoted(record.client_name)}`
    : names.logged('client', record.subject_client_id ?? record.client_id);
const errorCode = ({ code }: EvidenceRecord): string => given(code, (one) => ` (${one})`);

export const PREDICATES: Record<RecordType, Predicate> = {
  context_attribution: retrieval,
  context_attribution_link: ({ request_id }) =>
    `used a retrieval in ${request_id ? `the response ${quoted(request_id)}` : 'a response'}`,
  denial: (r, n) =>
    `was denied${given(r.action, (action) => ` ${action}`)}${inSpace(r, n)}${list(r.reasons).length > 0 ? `: ${list(r.reasons).join('; ')}` : ''}`,
  disclosure,
  erasure,
  repository_not_found: () => 'asked about a repository that they cannot read, or that is not indexed',
  password_reset_request: (r, n) =>
    `asked for a password reset link for ${n.of(r.user_id)}${from(r)}${r.removes_second_factors ? ', which also removes their second factors' : ''}`,
  policy_bundle: (r) => `loaded the policy bundle${given(r.revision, (one) => ` ${quoted(one)}`)}`,
  sign_in: (r) =>
    `signed in${METHODS[`${r.method}`] ?? ''}${given(r.second_factor, () => ` and ${factor(r)}`)}${from(r)}`,
  sign_in_failure: (r, n) =>
    `failed to sign in${given(r.user_id, (id) => ` as ${n.of(id)}`)}${METHODS[`${r.method}`] ?? given(r.second_factor, () => ` with ${factor(r)}`)}${from(r)}`,
  signing_key: () => 'made a new key to sign the log',
  space_acceptance: (r, n) => `${r.accepted ? 'accepted' : 'stopped accepting'} ${space(r, n)} for their own searches`,
  sso_groups_overage: (r, n) =>
    `signed in, but the identity provider left out the groups of ${n.of(r.user_id)} because there are too many`,

  'access_request.created': (r, n) => `asked ${n.of(r.owner_id)} for access`,
  'access_request.answered': (r, n) => `answered a request for access from ${n.of(r.requester_id)}`,
  'access_request.declined': (r, n) => `declined a request for access from ${n.of(r.requester_id)}`,
  'access_request.retracted': (r, n) => `took back a reply to ${n.of(r.requester_id)}`,
  'access_request.withdrawn': (r, n) => `withdrew a request for access to ${n.of(r.owner_id)}`,
  'agent_file.created': work('added an agent file'),
  'agent_file.updated': work('changed an agent file'),
  'agent_file.deleted': work('deleted an agent file'),
  'agent_policy.set': (r) =>
    `${r.public_access_allowed ? 'allowed' : 'forbade'} people to open their agents to outsiders`,
  'claim.created': work('claimed some work'),
  'claim.updated': work('changed a work claim'),
  'claim.renewed': work('renewed a work claim'),
  'claim.deleted': work('released a work claim'),
  'claim.expired': work('removed an expired work claim'),
  'client_policy.set': ({ allowed, erased }) =>
    list(allowed).length > 0
      ? `allowed only these OAuth clients: ${list(allowed).join(', ')}`
      : Array.isArray(allowed)
        ? 'allowed no OAuth client'
        : erased
          ? 'changed which OAuth clients are allowed'
          : 'allowed any OAuth client',
  'collaboration_policy.set': (r, n) => {
    const features = Object.entries(r.features ?? {}).map(([name, on]) => `${name} ${on ? 'on' : 'off'}`);
    return `set the collaboration policy of ${collaborator(r, n)}${features.length > 0 ? `: ${features.join(', ')}` : ''}`;
  },
  'collaboration_policy.removed': (r, n) => `removed the collaboration policy of ${collaborator(r, n)}`,
  'connection.created': did('added', 'connection'),
  'connection.updated': did('changed', 'connection', changed),
  'connection.deleted': () => 'deleted a code-host connection',
  'connection.sync_requested': did('asked for a sync of', 'connection'),
  'connection.taken_over': did('took over', 'connection'),
  'connection.synced': did('synced', 'connection'),
  'connection.failed': did('failed to sync', 'connection', errorCode),
  'consent.granted': (r, n) => `connected ${client(r, n)}`,
  'consent.revoked': (r, n) =>
    `disconnected ${client(r, n)} from ${n.of(r.user_id)}${given(r.reason, (why) => ` (${words(why)})`)}`,
  'context_agent.updated': (r) =>
    r.public_access ? 'opened their agent to outsiders' : 'closed their agent to outsiders',
  'device.created': did('registered', 'device'),
  'device.updated': (r, n) =>
    did(r.name === undefined && r.rotated ? 'replaced the token of' : 'changed', 'device')(r, n),
  'device.bound': did('took', 'device', () => ' as their own'),
  'device.revoked': did('revoked', 'device', (r, n) => given(r.user_id, (id) => ` of ${n.of(id)}`)),
  'dlp_policy.set': (r, n) => `changed the DLP policy of ${dlpScope(r, n)}: ${dlpChanges(r)}`,
  'dlp_policy.originals_erased': (r, n) => `erased the originals that DLP kept for ${dlpScope(r, n)}`,
  'document.created': document('added'),
  'document.updated': (r, n) => document(r.actor_kind === 'system' ? 'applied a new DLP policy to' : 'edited')(r, n),
  'document.published': document('published'),
  'document.deleted': (r, n) =>
    `${r.status ? 'deleted a document' : 'removed a memory from the index'}${inSpace(r, n)}`,
  'embedding_model.set': (r) => `chose ${r.model ? quoted(r.model) : 'a model'} to search by meaning`,
  'embedding_model.removed': () => 'removed the choice of a model that searches by meaning',
  'evidence_settings.updated': ({ query_retention_days: days, webhook_origin: origin }) =>
    `changed the log’s settings${days === undefined ? '' : `, to keep queries ${days === null ? 'for ever' : `for ${counted(Number(days), 'day')}`}`}${origin === undefined ? '' : `, to send checkpoints ${origin ? `to ${origin}` : 'nowhere'}`}`,
  'evidence_settings.taken_over': () => 'took over the webhook that receives the log’s checkpoints',
  'grant.set': (r, n) =>
    `gave ${grantee(r, n)} ${r.role ? `the ${r.role} role` : 'a role'}${inSpace(r, n)}${mirrored(r, n)}`,
  'grant.removed': (r, n) =>
    `removed ${r.role ? `the ${r.role} role` : 'the role'} of ${grantee(r, n)}${inSpace(r, n)}${mirrored(r, n)}`,
  'grant_request.created': () => 'asked for access to a repository',
  'grant_request.approved': (r, n) => `approved the request of ${n.of(r.user_id)} for a grant${inSpace(r, n)}`,
  'grant_request.declined': (r, n) => `declined the request of ${n.of(r.user_id)} for a grant${inSpace(r, n)}`,
  'grant_request.withdrawn': () => 'withdrew a request for access to a repository',
  'group.created': didTo('created', 'group'),
  'group.updated': (r, n) => (r.name ? `renamed a group to ${quoted(r.name)}` : didTo('renamed', 'group')(r, n)),
  'group.deleted': () => 'deleted a group',
  'handoff.created': work('made a handoff'),
  'handoff.updated': work('changed a handoff'),
  'handoff.accepted': work('accepted a handoff'),
  'handoff.declined': work('declined a handoff'),
  'handoff.completed': work('marked a handoff as done'),
  'handoff.reopened': work('reopened a handoff'),
  'handoff.released': work('gave back a handoff'),
  'handoff.deleted': work('deleted a handoff'),
  'handoff.expired': work('removed an expired handoff'),
  'invitation.created': (r, n) => `invited ${invitee(r, n)}${given(r.role, (role) => ` as ${role}`)}`,
  'invitation.accepted': (r, n) => `accepted an invitation from ${n.of(r.inviter_id)}`,
  'invitation.deleted': () => 'withdrew an invitation',
  'key.created': did('created', 'key', (r) =>
    r.scope === 'read_write' ? ', which reads and writes' : ', which only reads',
  ),
  'key.revoked': did('revoked', 'key'),
  'lens.created': work('made a lens'),
  'lens.updated': work('changed a lens'),
  'lens.deleted': work('deleted a lens'),
  'membership.added': didTo('added', 'person', (r, n) => ` to ${n.of(r.group_id, 'group')}`),
  'membership.removed': didTo('removed', 'person', (r, n) => ` from ${n.of(r.group_id, 'group')}`),
  'memory.created': work('saved a memory'),
  'memory.updated': work('changed a memory'),
  'memory.superseded': work('superseded a memory'),
  'memory.restored': work('restored a superseded memory'),
  'memory.deleted': work('forgot a memory'),
  'memory.expired': work('removed an expired memory'),
  'organisation.created': (r) => `created the organisation${given(r.name, (name) => ` ${quoted(name)}`)}`,
  'organisation.updated': (r) => `renamed the organisation${given(r.name, (name) => ` to ${quoted(name)}`)}`,
  'organisation.deleted': () => 'deleted an organisation',
  'pair_session.created': work('started a pair session'),
  'pair_session.updated': work('changed a pair session'),
  'pair_session.entry_added': work('added to a pair session'),
  'pair_session.deleted': work('deleted a pair session'),
  'pair_session.expired': work('removed an expired pair session'),
  'presence_opt_out.created': () => 'hid their presence',
  'presence_opt_out.deleted': () => 'showed their presence again',
  'scim_token.created': did('created', 'scim_token'),
  'scim_token.revoked': did('revoked', 'scim_token'),
  'second_factor_policy.set': (r) =>
    r.required
      ? `required a second factor, which ended ${counted(Number(r.sign_ins_ended ?? 0), 'sign-in')}`
      : 'made a second factor optional',
  'service_account.created': didTo('created', 'service account'),
  'service_account.updated': (r, n) =>
    r.name ? `renamed a service account to ${quoted(r.name)}` : didTo('renamed', 'service account')(r, n),
  'service_account.rotated': didTo('replaced the secret of', 'service account'),
  'service_account.taken_over': didTo('took over', 'service account'),
  'service_account.deleted': () => 'deleted a service account',
  'share.created': work('made a share of files'),
  'share.updated': work('changed a share'),
  'share.accepted': work('accepted a share'),
  'share.unaccepted': work('stopped using a share'),
  'share.deleted': work('revoked a share'),
  'share.expired': work('removed an expired share'),
  'sign_in.ended': (r, n) => (r.user_id === r.actor_id ? 'signed out' : `signed ${n.of(r.user_id)} out`),
  'source.created': did('added', 'source'),
  'source.updated': did('changed', 'source', (r) => `${changed(r)}${reclassified(r)}`),
  'source.deleted': (r, n) =>
    r.kind === 'share' ? 'deleted the files of a share' : `deleted a source${inSpace(r, n)}`,
  'source.sync_requested': did('asked for a sync of', 'source'),
  'source.synced': did('synced', 'source'),
  'source.rebuilt': did('rebuilt the index of', 'source'),
  'source.failed': did('failed to sync', 'source', errorCode),
  'source.purged': (r, n) => `removed the index of a source whose repository is gone${inSpace(r, n)}`,
  'space.created': (r, n) => `created ${space(r, n)}${given(r.owner_id, (id) => ` for ${n.of(id)}`)}`,
  'space.updated': (r, n) =>
    r.confirmed === undefined
      ? r.name
        ? `renamed a space to ${quoted(r.name)}`
        : `renamed ${space(r, n)}`
      : `${r.confirmed ? 'confirmed' : 'withdrew the confirmation of'} ${space(r, n)}`,
  'space.deleted': () => 'deleted a space',
  'sso.set': (r) =>
    `set up single sign-on${given(r.issuer, (issuer) => ` with ${issuer}`)}${r.required ? ', and required it' : ''}`,
  'sso.removed': () => 'turned off single sign-on',
  'sso_domain.set': (r) => `sent the domain${given(r.domain, (one) => ` ${one}`)} to single sign-on`,
  'sso_domain.removed': (r) => `stopped sending the domain${given(r.domain, (one) => ` ${one}`)} to single sign-on`,
  'user.created': didTo('created an account for', 'person', (r) => given(r.role, (role) => `, as ${role}`)),
  'user.updated': (r, n) => userChanges(r, n.of(r.subject_id)),
  'user.deleted': () => 'deleted a person’s account',
  'user.provisioned': didTo('provisioned', 'person'),
  'user.password_changed': (r) =>
    r.method === 'reset_link' ? 'set a new password with a reset link' : 'changed their password',
  'user.second_factor_added': (r) => `added ${factor(r)} to their account`,
  'user.second_factor_removed': (r) => `removed ${factor(r)} from their account`,
  'user.second_factors_reset': didTo('removed every second factor of', 'person', (r) =>
    r.method === 'operator' ? ', with the operator’s reset link' : '',
  ),
  'user.recovery_code_used': (r) => `used a recovery code${given(r.left, (left) => `, and has ${left} left`)}`,
  'user.recovery_codes_replaced': () => 'replaced their recovery codes',
  'user.sso_linked': didTo('linked the account of', 'person', () => ' to single sign-on'),
  'user.sso_unlinked': didTo('unlinked the account of', 'person', () => ' from single sign-on'),
  'user.code_host_linked': didTo('linked', 'person', (r) => ` to an account on ${r.host ?? 'a code host'}`),
  'user.code_host_unlinked': didTo('unlinked', 'person', (r) => ` from their account on ${r.host ?? 'a code host'}`),
  'webhook.created': did('added', 'webhook'),
  'webhook.updated': did(
    'changed',
    'webhook',
    (r) => `${r.secret_replaced ? ' and its secret' : ''}, which is now ${r.enabled ? 'on' : 'off'}`,
  ),
  'webhook.taken_over': did('took over', 'webhook'),
  'webhook.deleted': () => 'deleted a webhook',
};

/** A person's name stays as they write it. Any other start of a sentence gets a capital. */
export function actorName(record: EvidenceRecord, names: Names): string {
  const actor = names.actor(record);
  return names.get(record.actor_id)?.noun === 'person' ? actor : actor.replace(/^./, (first) => first.toUpperCase());
}

export function sentenceOf(record: EvidenceRecord, names: Names): string {
  // A log that a later release wrote to can hold types that this one does not know.
  const predicate =
    PREDICATES[record.type as RecordType]?.(record, names) ?? `made a record of the type ${record.type}`;
  const through =
    record.credential === 'oauth'
      ? names.logged('client', record.client_id)
      : record.credential === 'device'
        ? names.logged('device', record.device_id)
        : undefined;
  return `${actorName(record, names)}${given(through, (one) => `, through ${one},`)} ${predicate}.`;
}
