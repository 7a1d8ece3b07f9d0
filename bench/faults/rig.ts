import {
  addPerson,
  type Files,
  type GitRepo,
  gitRepo,
  type Person,
  settled,
  signIn,
  type Teardown,
  type Topology,
} from '@keystone/testkit';
import { type Deployment, deploy } from './deployment.ts';
import { CANARY, emptyHistory, type History, STAMPS } from './history.ts';
import { ROUTER } from './network.ts';
import { untilItWorks } from './patience.ts';

/** Enough that indexing them lasts long enough to be interrupted. */
export const FILES = 300;
/** The edition's number follows this. */
export const STAMP = ' stamp ';

/** A deployment with one guarded space. Every person here goes through the proxy, if there is one. */
export interface Rig {
  topology: Topology;
  deployment: Deployment;
  owner: Person;
  reader: Person;
  space_id: string;
  source_id: string;
  repo: GitRepo;
  history: History;
}

/** Every file differs in every edition, so that each sync indexes them all. */
function edition(number: number): Files {
  const step = (file: number, line: number): string =>
    `export function refund${file}Step${line}(order) {\n  return ${CANARY}(order, 'edition ${number}');\n}\n`;
  const stamp = (file: number): string => (file % (FILES / STAMPS) === 0 ? `// ${CANARY}${STAMP}${number}\n` : '');
  const text = (file: number): string =>
    stamp(file) + Array.from({ length: 30 }, (_, line) => step(file, line)).join('\n');
  return Object.fromEntries(Array.from({ length: FILES }, (_, file) => [`src/refund-${file}.js`, text(file)]));
}

export async function commitEdition({ repo, history: { editions } }: Pick<Rig, 'repo' | 'history'>): Promise<void> {
  const number = editions.size;
  editions.set(await repo.commit(edition(number)), number);
}

/** Waits until the source is whole and at the repository's head, without asking for a sync. */
export async function caughtUp({ owner, source_id, repo }: Rig): Promise<void> {
  const head = await repo.git('rev-parse', 'HEAD');
  await untilItWorks('the sync to resume', async () => {
    const { status, commit, files_indexed, error } = await owner.api.getSource({ source_id });
    if (status !== 'ready' || commit !== head || files_indexed !== FILES)
      throw new Error(`The source is ${status} at ${commit}, with ${files_indexed} files. ${error ?? ''}`);
  });
}

export async function startRig(t: Teardown, topology: Topology, logFile: string): Promise<Rig> {
  const deployment = await deploy(t, topology, logFile);
  const owner = await untilItWorks('the first sign-in', () => signIn(deployment.url, deployment.operator));
  const { id: space_id } = await untilItWorks('a space', () => owner.api.createSpace({ name: 'payments' }));
  const [repo, history] = [await gitRepo(t, {}, { address: ROUTER }), emptyHistory()];
  await commitEdition({ repo, history });
  const { id: source_id } = await owner.api.createSource({ space_id, kind: 'git', url: repo.url });
  const reader = await addPerson(owner, 'reader');
  await owner.api.setGrant({ space_id, principal_id: reader.id, role: 'reader' });
  await settled(owner, source_id);
  await untilItWorks('the first retrieval', () => reader.api.retrieve({ space_id, query: CANARY }));
  return { topology, deployment, owner, reader, space_id, source_id, repo, history };
}
