import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Shown, Visitor } from './browser.ts';
import type { Teardown } from './deployment.ts';
import { freePort, supervise } from './real-services.ts';

const INSTALLED = resolve(process.env.KEYSTONE_TEST_BIN ?? '', '../keycloak');
const REALM = 'acme';
const MANAGER = 'manager';

/** The `skip` option of a test that needs the real Keycloak. */
export const withoutKeycloak: string | false =
  !(process.env.KEYSTONE_TEST_BIN && existsSync(INSTALLED)) && 'needs KEYSTONE_TEST_BIN, and Keycloak beside it';

export interface KeycloakPerson {
  username: string;
  /** Defaults to the username at example.com. */
  email?: string;
  emailVerified?: boolean;
  /** Paths, such as `eng/payments`. The realm gets every group that someone is in. */
  groups?: string[];
}

export interface Keycloak {
  url: string;
  /** The body of `setSso`. */
  settings: { issuer: string; client_id: string; client_secret: string };
  /** Every person has it. */
  password: string;
  /** Calls the admin API. `route` is a method and a path below the realm's, such as `GET /users?username=ana`. */
  call<Reply = unknown>(route: string, body?: object): Promise<Reply>;
  /** Opens `start`, a page of Keystone's that leads to Keycloak, and signs in there without a real browser. */
  signIn(username: string, start: string): Promise<Shown & { visitor: Visitor; token: string | undefined }>;
}

interface Group {
  name: string;
  subGroups: Group[];
}

function groupTree(paths: string[]): Group[] {
  const top: Group[] = [];
  for (const path of paths) {
    let level = top;
    for (const name of path.split('/')) {
      const group = level.find((one) => one.name === name) ?? { name, subGroups: [] };
      if (!level.includes(group)) level.push(group);
      level = group.subGroups;
    }
  }
  return top;
}

/** The client is set up as docs/single-sign-on.md says. */
function realmOf(keystoneUrl: string, people: KeycloakPerson[], secret: string, password: string): object {
  const groupsMapper = {
    name: 'groups',
    protocol: 'openid-connect',
    protocolMapper: 'oidc-group-membership-mapper',
    config: { 'claim.name': 'groups', 'full.path': 'true', 'id.token.claim': 'true' },
  };
  const users = people.map(({ username, email = `${username}@example.com`, emailVerified = true, groups = [] }) => ({
    username,
    email,
    emailVerified,
    enabled: true,
    firstName: username,
    lastName: 'Example',
    groups: groups.map((path) => `/${path}`),
    credentials: [{ type: 'password', value: password }],
  }));
  const manager = { username: MANAGER, enabled: true, serviceAccountClientId: MANAGER };
  return {
    realm: REALM,
    enabled: true,
    // At the default cost, hashing hundreds of passwords would take longer than the test.
    passwordPolicy: 'hashAlgorithm(pbkdf2-sha256) and hashIterations(1)',
    groups: groupTree(people.flatMap(({ groups = [] }) => groups)),
    users: [...users, { ...manager, clientRoles: { 'realm-management': ['realm-admin'] } }],
    clients: [
      { clientId: 'keystone', secret, redirectUris: [`${keystoneUrl}/sso/callback`], protocolMappers: [groupsMapper] },
      { clientId: MANAGER, secret, serviceAccountsEnabled: true, standardFlowEnabled: false },
    ],
  };
}

/** The real Keycloak, on loopback and in no cluster, with one realm that has these people and a client for Keystone. */
export async function startKeycloak(t: Teardown, keystoneUrl: string, people: KeycloakPerson[]): Promise<Keycloak> {
  const folder = await mkdtemp(join(tmpdir(), 'keystone-keycloak-'));
  const [secret, password] = [randomBytes(16).toString('hex'), randomBytes(12).toString('hex')];
  for (const part of ['conf', 'lib']) await symlink(join(INSTALLED, part), join(folder, part));
  await cp(join(INSTALLED, 'data/h2'), join(folder, 'data/h2'), { recursive: true });
  await mkdir(join(folder, 'data/import'));
  const realm = JSON.stringify(realmOf(keystoneUrl, people, secret, password));
  await writeFile(join(folder, `data/import/${REALM}-realm.json`), realm);

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  // Java is run directly, because kc.sh keeps its data in the installation, and outlives a SIGKILL as a child.
  const java = [
    ...['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xms256m', '-Xmx768m', `-Dkc.home.dir=${folder}`],
    '-Djava.util.concurrent.ForkJoinPool.common.threadFactory=io.quarkus.bootstrap.forkjoin.QuarkusForkJoinWorkerThreadFactory',
    ...['-jar', join(INSTALLED, 'lib/quarkus-run.jar')],
  ];
  const listen = ['--http-enabled=true', '--http-host=127.0.0.1', `--http-port=${port}`, `--hostname=${url}`];
  const args = [...java, 'start', '--optimized', '--import-realm', '--cache=local', ...listen];
  const options = { env: { PATH: process.env.PATH, HOME: folder, LC_ALL: 'C.UTF-8' } };
  const recipe = { url, port, folder, command: 'java', args, options };
  const server = await supervise({ ...recipe, readyLine: 'Listening on:', stopSignal: 'SIGKILL' });
  t.teardown(() => server.stop());
  const issuer = `${url}/realms/${REALM}`;

  return {
    url,
    settings: { issuer, client_id: 'keystone', client_secret: secret },
    password,
    async call(route, body) {
      const grant = new URLSearchParams({
        grant_type: 'client_credentials',
        client_id: MANAGER,
        client_secret: secret,
      });
      const granted = await fetch(`${issuer}/protocol/openid-connect/token`, { method: 'POST', body: grant });
      const { access_token } = (await granted.json()) as { access_token: string };
      const [method, path] = route.split(' ');
      const response = await fetch(`${url}/admin/realms/${REALM}${path}`, {
        method,
        headers: { authorization: `Bearer ${access_token}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`Keycloak answered ${response.status} to ${route}: ${text}`);
      return text && JSON.parse(text);
    },
    async signIn(username, start) {
      const visitor = new Visitor(keystoneUrl, url);
      const shown = await visitor.submit(await visitor.open(start), { username, password });
      return { ...shown, visitor, token: visitor.cookies.get('keystone_session') };
    },
  };
}
