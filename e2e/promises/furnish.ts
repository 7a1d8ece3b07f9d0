import {
  addAuthenticator,
  addPerson,
  addSource,
  connectionSettled,
  mockCodeHost,
  type Person,
  type Teardown,
} from '@keystone/testkit';
import type { Filling, Things } from './requests.ts';

/** One of each thing that a space holds. `text` is in all of them. */
export async function furnishSpace(person: Person, space_id: string, text: string): Promise<Things> {
  const { api } = person;
  const source = await addSource(person, space_id, { 'AGENTS.md': `${text}\n`, [`${text}.md`]: `# ${text}\n` });
  return {
    space_id,
    source_id: source.id,
    document_id: (await api.createDocument({ space_id, title: text, body: text })).id,
    attribution_id: (await api.retrieve({ space_id, query: 'refund' })).attribution_id,
    memory_id: (await api.saveMemory({ space_id, text })).id,
    claim_id: (await api.createClaim({ space_id, task: text, paths: [`${text}.md`] })).id,
    lens_id: (await api.createLens({ space_id, name: text })).id,
    agent_file_id: (await api.putAgentFile({ space_id, path: `${text}/AGENTS.md`, content: text })).id,
  };
}

/** One of each thing that is a person's own. What they address to someone goes to `colleague`. */
export async function furnishPerson({ api }: Person, colleague: Person, text: string): Promise<Things> {
  const claim = { decision: text, reason: text, confidence: 1 };
  const to = [colleague.id];
  const pair_session_id = (await api.createPairSession({ title: text, to })).id;
  await api.addPairNote({ pair_session_id, text });
  return {
    pair_session_id,
    handoff_id: (await api.createHandoff({ to, summary: text })).id,
    share_id: (await api.createShare({ name: text, to, files: [{ path: 'AGENTS.md', content: text }] })).id,
    item_id: (await api.createItem({ claim, raw_excerpt: text })).id,
    conclusion_id: (await api.createConclusion({ label: text })).id,
    access_request_id: (await api.createAccessRequest({ user_id: colleague.id, message: text })).id,
    grant_request_id: (await api.createGrantRequest({ repo_url: 'acme/wanted', reason: text })).id,
    device_id: (await api.createDevice({ name: 'Laptop' })).id,
    sign_in_id: (await api.listSignIns()).items[0]?.id ?? '',
  };
}

/** One of each thing that only administrators see, and the address of a code host on loopback. */
async function furnishAdministration(t: Teardown, owner: Person): Promise<Filling> {
  const { api } = owner;
  const { url: address, token } = await mockCodeHost(t, 'gitlab');
  const { id: connection_id } = await api.createConnection({ kind: 'gitlab', namespace: 'acme', url: address, token });
  await connectionSettled(owner, connection_id);
  const things = {
    connection_id,
    second_factor_id: (await addAuthenticator(await addPerson(owner, 'careful'))).id,
    key_id: (await api.createMcpKey({ name: 'Agent' })).id,
    invitation_id: (await api.createInvitation({ email: 'invited@example.com' })).id,
    scim_token_id: (await api.createScimToken({ name: 'Directory' })).id,
    webhook_id: (await api.createWebhook({ url: address, types: ['nothing'] })).id,
  };
  return { things, address };
}

/** One of everything. The space is a project that `owner` made. */
export async function furnishOrganisation(t: Teardown, owner: Person, colleague: Person): Promise<Filling> {
  const { api } = owner;
  const administration = await furnishAdministration(t, owner);
  const things = {
    ...administration.things,
    ...(await furnishSpace(owner, (await api.createSpace({ name: 'Payments' })).id, 'refund')),
    ...(await furnishPerson(owner, colleague, 'refund')),
    organisation_id: owner.organisation_id,
    user_id: colleague.id,
    group_id: (await api.createGroup({ name: 'Support' })).id,
    service_account_id: (await api.createServiceAccount({ name: 'ci' })).id,
  };
  return { things, address: administration.address };
}

export async function homeOf({ api }: Person, level: 'organisation' | 'personal'): Promise<string> {
  return (await api.listSpaces({ level })).items[0]?.id ?? '';
}
