import { randomBytes } from 'node:crypto';
import { MOUNTS, routes, VERSION } from '@keystone/contracts';
import { addSource, pathsFound, signIn, startPostgres, tempFolder } from '@keystone/testkit';
import t from 'tap';
import { parseAllDocuments } from 'yaml';
import { startApiServer } from './kubernetes.ts';
import { startContainers, tool } from './loopback.ts';

t.setTimeout(900_000);
const CHART = 'helm/keystone';
const values = await tempFolder(t, {
  'values.json': JSON.stringify({
    publicUrl: 'https://keystone.example.com',
    settings: { KEYSTONE_ALLOWED_HOSTS: '127.0.0.1', KEYSTONE_MAX_BODY_BYTES: 2_000_000 },
    ingress: { tlsSecret: 'tls', className: 'traefik' },
    podMonitor: { enabled: true },
  }),
});
const flags = ['--values', `${values}/values.json`, '--kube-version', '1.33.0'];
const rendered = parseAllDocuments(await tool('helm', ['template', 'keystone', CHART, ...flags]));
const ofKind = (...kinds) => rendered.map((one) => one.toJS()).filter((one) => kinds.includes(one?.kind));

t.test('the chart lints, and needs a public URL', async (t) => {
  t.match(await tool('helm', ['lint', '--strict', CHART, ...flags]), '0 chart(s) failed');
  t.same(
    rendered.flatMap(({ errors }) => errors),
    [],
  );
  await t.rejects(tool('helm', ['template', CHART, '--kube-version', '1.33.0']), /Set publicUrl/);
});

t.test('Kubernetes accepts every object, under its restricted pod security', async (t) => {
  const objections = await startApiServer(t);
  // A PodMonitor is the Prometheus Operator's kind, which a bare server does not know.
  const objects = rendered.map((one) => one.toJS()).filter((one) => one && one.kind !== 'PodMonitor');
  for (const object of objects) t.same(await objections(object), [], `${object.kind} ${object.metadata.name}`);

  const [misspelt, privileged] = ofKind('Deployment');
  misspelt.spec.replica = 2;
  t.match((await objections(misspelt)).join(), 'unknown field');
  privileged.metadata.name = 'privileged';
  privileged.spec.template.spec.containers[0].securityContext = {};
  t.match((await objections(privileged)).join(), 'PodSecurity');
});

t.test('every selector and autoscaler finds its pods', async (t) => {
  const deployments = ofKind('Deployment');
  const pods = deployments.map(({ spec }) => spec.template.metadata.labels);
  for (const { kind, metadata, spec } of ofKind('Service', 'PodDisruptionBudget', 'NetworkPolicy', 'PodMonitor')) {
    const selector = spec.podSelector ?? spec.selector;
    const wanted = Object.entries(selector.matchLabels ?? selector);
    t.ok(
      pods.some((labels) => wanted.every(([name, value]) => labels[name] === value)),
      `${kind} ${metadata.name}`,
    );
  }
  t.same(
    ofKind('HorizontalPodAutoscaler').map(({ spec }) => spec.scaleTargetRef.name),
    deployments.filter(({ spec }) => spec.replicas === undefined).map(({ metadata }) => metadata.name),
  );
});

t.test('the Ingress lists every public path, and no other', async (t) => {
  const [{ host, http }] = ofKind('Ingress')[0].spec.rules;
  const paths = Object.values(routes)
    .filter(({ access }) => access !== 'internal')
    .map(({ path }) => path);
  const prefixes = [...paths, ...Object.keys(MOUNTS), '/healthz', '/readyz'].map((path) => `/${path.split('/')[1]}`);
  t.equal(host, 'keystone.example.com');
  t.same(
    http.paths.filter(({ pathType }) => pathType === 'Prefix').map(({ path }) => path),
    [...new Set(prefixes)].sort(),
  );
});

t.test("the Ingress passes ingress-nginx's check of path types", async (t) => {
  for (const choice of ['className=nginx', 'className=', 'wellKnownPathType=ImplementationSpecific']) {
    const only = ['--set', `ingress.${choice}`, '--show-only', 'templates/ingress.yaml'];
    const [ingress] = parseAllDocuments(await tool('helm', ['template', CHART, ...flags, ...only]));
    const { paths } = ingress.toJS().spec.rules[0].http;
    // With no class, the controller may be GKE's, which takes `/.well-known` as one exact path.
    const dotted = choice === 'className=' ? ['/.well-known', '/.well-known/*'] : ['/.well-known'];
    t.same(
      paths.filter(({ path }) => !/^\/[\w/-]*$/.test(path)).map(({ path, pathType }) => [path, pathType]),
      dotted.map((path) => [path, 'ImplementationSpecific']),
      choice,
    );
  }
});

t.test('only the attribution worker gets the archive, and a folder needs a claim', async (t) => {
  async function podsWith(choice) {
    const all = parseAllDocuments(await tool('helm', ['template', CHART, ...flags, '--set', `archive.${choice}`]));
    return all.flatMap((one) => {
      const { volumes, containers } = one.toJS()?.spec?.template?.spec ?? {};
      const location = containers?.[0].env.find(({ name }) => name === 'KEYSTONE_ARCHIVE')?.value;
      const volume = containers?.[0].volumeMounts.find(({ mountPath }) => mountPath === location)?.name;
      const claim = volumes?.find(({ name }) => name === volume)?.persistentVolumeClaim.claimName;
      return location ? [[containers[0].args.at(-1), location, claim]] : [];
    });
  }
  t.same(await podsWith('url=s3://audit/keystone'), [['attribution-worker', 's3://audit/keystone', undefined]]);
  t.same(await podsWith('existingClaim=audit'), [['attribution-worker', '/archive', 'audit']]);
  await t.rejects(podsWith('url=/data/archive'), /existingClaim for a folder/);
});

t.test("the pods' commands and variables start a deployment that answers", async (t) => {
  const postgres = await startPostgres();
  t.teardown(() => postgres.stop());
  const account = { email: 'operator@example.com', password: randomBytes(16).toString('hex') };
  const secret = {
    KEYSTONE_DATABASE_URL: postgres.url,
    KEYSTONE_SECRET: randomBytes(16).toString('hex'),
    KEYSTONE_ADMIN_EMAIL: account.email,
    KEYSTONE_ADMIN_PASSWORD: account.password,
  };
  const pods = ofKind('Job', 'Deployment').map(({ metadata, spec }) => ({
    ...spec.template.spec.containers[0],
    name: metadata.name,
  }));
  t.same([...new Set(pods.map(({ image }) => image))], [`keystone:${VERSION}`]);
  const containers = pods.map(({ name, args, env }) => {
    const stated = env.filter((one) => 'value' in one).map(({ name, value }) => [name, value]);
    return { name, args, env: { ...secret, ...Object.fromEntries(stated) } };
  });
  t.equal(containers[0].env.KEYSTONE_MAX_BODY_BYTES, '2000000');
  const servers = await startContainers(t, containers, {});

  for (const { name, address } of servers) {
    const { startupProbe, livenessProbe, readinessProbe } = pods.find((pod) => pod.name === name);
    const probe = async ({ httpGet }) => (await (await fetch(`http://${address}${httpGet.path}`)).json()).status;
    t.same(await Promise.all([startupProbe, livenessProbe, readinessProbe].map(probe)), ['ok', 'ok', 'ready'], name);
  }
  const operator = await signIn(`http://${servers.find(({ name }) => name === 'keystone-gateway').address}`, account);
  const { id } = await operator.api.createSpace({ name: 'Payments' });
  await addSource(operator, id, { 'refund.ts': 'export function refundPayment() {}' });
  t.same(await pathsFound(operator, id, 'refund payment'), ['refund.ts']);
});
