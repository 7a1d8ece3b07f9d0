import type { Classification, Request } from '@keystone/contracts';
import { askAs, type DeploymentHandle, type Person, startOrg, textOf } from '@keystone/testkit';

/** Ana administers the project, Ben reads it, and the organisation's owner has no grant. */
export async function startProject(deployment: DeploymentHandle) {
  const org = await startOrg(deployment, { ana: 'member', ben: 'member', adam: 'admin' });
  const { id: space_id } = await org.ana.api.createSpace({ name: 'Payments' });
  await org.ana.api.setGrant({ space_id, principal_id: org.ben.id, role: 'reader' });
  const add = (title: string, body: string, classification: Classification = 'team') =>
    org.ana.api.createDocument({ space_id, title, body, classification });
  const refunds = await add('Refunds', 'A refund is retried three times.');
  await add('Takeover', 'The takeover closes in March.', 'private');
  const ask = (person: Person, query: string, client = 'editor/1.0') => askAs(person, client, { query, space_id });
  const records = async (filter: Request<'listEvidenceRecords'>, viewer = org.owner) =>
    (await viewer.api.listEvidenceRecords(filter)).items;
  const exported = (viewer = org.owner) => textOf(viewer.api.exportEvidence());
  return { ...org, space_id, refunds, ask, records, exported };
}
