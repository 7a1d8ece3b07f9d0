import { setTimeout as sleep } from 'node:timers/promises';
import type { ContextAnswer } from '@keystone/contracts';
import {
  CONTEXT_MCP,
  type Deployment,
  type Env,
  operatorOf,
  type Person,
  startDeployment,
  toolRequest,
} from '@keystone/testkit';
import { Pool } from 'undici';
import type { Corpus } from './corpus.ts';
import { peakMegabytes } from './timing.ts';

const POLL_MS = 20;

/** The built server as one process on real Postgres and Redis, reached over HTTP as a signed-in person. */
export class Product {
  readonly deployment: Deployment;
  readonly operator: Person;
  readonly #connections: Pool;
  /** The repository that is asked about: the first that was indexed. */
  #repoUrl: string | undefined;
  #indexed = 0;

  private constructor(deployment: Deployment, operator: Person) {
    this.deployment = deployment;
    this.operator = operator;
    this.#connections = new Pool(deployment.url);
  }

  static async start(more: Env = {}): Promise<Product> {
    const env = { KEYSTONE_RATE_LIMIT_PER_MINUTE: '100000000', ...more };
    const deployment = await startDeployment({ topology: 'split', processes: [[]], env });
    return new Product(deployment, await operatorOf(deployment));
  }

  /** Into a new space. Resolves with the source's id when it is ready. */
  async index({ repository }: Pick<Corpus, 'repository'>): Promise<string> {
    const { api } = this.operator;
    const name = `corpus-${this.#indexed++}`;
    const repo_url = `https://git.example.com/bench/${name}`;
    this.#repoUrl ??= repo_url;
    const space = await api.createSpace({ name });
    const { id } = await api.createSource({ space_id: space.id, kind: 'git', url: repository, repo_url });
    await this.ready(id);
    return id;
  }

  async ready(source_id: string): Promise<void> {
    // Asking costs the server too, so a long sync is asked less often. Its end is seen at most 1% late.
    for (const start = performance.now(); ; await sleep(Math.max(POLL_MS, (performance.now() - start) / 100))) {
      const { status, error } = await this.operator.api.getSource({ source_id });
      if (status === 'failed') throw new Error(`The sync failed: ${error}`);
      if (status === 'ready') return;
    }
  }

  readonly overRest = (query: string): Promise<ContextAnswer> =>
    this.#post('/api/v1/context/retrieve', { query, repo_url: this.#repoUrl }) as Promise<ContextAnswer>;

  readonly overMcp = async (query: string): Promise<void> => {
    const request = toolRequest('keystone_context_retrieve', { query, repo_url: this.#repoUrl });
    const { result } = (await this.#post(CONTEXT_MCP, request)) as { result?: { isError?: boolean } };
    if (!result || result.isError) throw new Error(`The tool failed: ${JSON.stringify(result)}`);
  };

  async #post(path: string, body: object): Promise<unknown> {
    const headers = { authorization: `Bearer ${this.operator.token}`, 'content-type': 'application/json' };
    const response = await this.#connections.request({ method: 'POST', path, headers, body: JSON.stringify(body) });
    if (response.statusCode !== 200) throw new Error(`${path} answered ${await response.body.text()}`);
    return response.body.json();
  }

  peakMegabytes(): Promise<number> {
    return peakMegabytes(this.deployment.processes[0]?.pid());
  }

  async stop(): Promise<void> {
    await this.#connections.destroy();
    // A gentle end lets `--cpu-prof` write its file.
    await this.deployment.processes[0]?.kill('SIGTERM');
    await this.deployment.stop();
  }
}
