import { randomBytes } from 'node:crypto';
import { type Api, createClient } from '@keystone/client';
import { KeystoneError, type OrganisationRole, type Request } from '@keystone/contracts';
import type { DeploymentHandle } from './deployment.ts';

export interface Person {
  id: string;
  organisation_id: string;
  email: string;
  password: string;
  token: string;
  /** The server that they use. */
  url: string;
  api: Api;
  /** A raw request, for statuses and headers. A body that is not text is sent as JSON. */
  fetch(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Response>;
}

export async function signIn(url: string, { email, password, code }: Request<'login'>): Promise<Person> {
  const { access_token: token } = await createClient({ url }).login({ email, password, code });
  const api = createClient({ url, token });
  const { id, organisation_id } = await api.getMe();
  const send: Person['fetch'] = (method, path, body, headers) =>
    fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
      body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
    });
  return { id, organisation_id, email, password, token, url, api, fetch: send };
}

function newAccount(name: string): { email: string; name: string; password: string } {
  return {
    name,
    email: `${name}.${randomBytes(4).toString('hex')}@example.com`,
    password: randomBytes(12).toString('hex'),
  };
}

export async function addPerson(
  administrator: Person,
  name: string,
  role: OrganisationRole = 'member',
): Promise<Person> {
  const account = newAccount(name);
  await administrator.api.createUser({ ...account, role });
  return signIn(administrator.url, account);
}

export type Org<Name extends string> = { id: string; owner: Person } & Record<Name, Person>;

/** A new organisation with an `owner` and these people, all signed in. Organisations keep tests apart. */
export async function startOrg<Name extends string>(
  { url, operator }: DeploymentHandle,
  roles = {} as Record<Name, OrganisationRole>,
): Promise<Org<Name>> {
  const account = newAccount('owner');
  const { api } = await signIn(url, operator);
  const { id } = await api.createOrganisation({ name: `Org ${account.email}`, owner: account });
  const owner = await signIn(url, account);
  const people = await Promise.all(
    Object.entries<OrganisationRole>(roles).map(async ([name, role]) => [name, await addPerson(owner, name, role)]),
  );
  return { id, owner, ...Object.fromEntries(people) };
}

/** Only the operator may add a path as a source. */
export async function operatorOf({ url, operator }: DeploymentHandle): Promise<Person> {
  return signIn(url, operator);
}

/** `'404 user.not_found'` for a call that is refused, and `'ok'` for one that is not. */
export function outcome(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => 'ok',
    (error: unknown) => {
      if (error instanceof KeystoneError) return `${error.status} ${error.code}`;
      throw error;
    },
  );
}
