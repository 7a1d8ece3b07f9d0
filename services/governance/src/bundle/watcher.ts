import { createPublicKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { KeystoneError, type PolicyStatus, type Settings, systemCaller } from '@keystone/contracts';
import { appendRecord } from '@keystone/evidence';
import { operatorFetch, unanswered } from '@keystone/remotes';
import { sha256 } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { CustomPolicy } from './custom-policy.ts';
import { openSignedArchive } from './signed-archive.ts';

const FETCH_TIMEOUT_MS = 15_000;

/** The address is the operator's own setting, so it does not pass the guard for addresses that users supply. */
async function readArchive(settings: Settings, source: string): Promise<Uint8Array> {
  if (!/^https?:\/\//.test(source)) return readFile(source);
  const token = settings.policyBundleToken;
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  // The failure's own text can quote the URL, which may be a signed one.
  const response = await operatorFetch(settings)(source, {
    headers,
    signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
  }).catch((error: unknown) => {
    throw new Error(unanswered('Its URL did not answer', error));
  });
  if (!response.ok) throw new Error(`Its URL answered ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** The part of the policy engine that the watcher reads and replaces. */
interface Engine {
  custom: CustomPolicy | undefined;
  readonly revision: string;
}

/** Keeps the engine on the latest good bundle from `KEYSTONE_POLICY_BUNDLE`. */
export class BundleWatcher {
  readonly #context: Context;
  readonly #engine: Engine;
  #loaded = '';
  #error: string | null = null;

  constructor(context: Context, engine: Engine) {
    this.#context = context;
    this.#engine = engine;
  }

  /**
   * This throws if there is no valid bundle, since serving without the operator's rules would release what they forbid.
   */
  async open(): Promise<void> {
    const { db, settings } = this.#context;
    if (!settings.policyBundle) return;
    await this.poll();
    const stored = this.#engine.custom
      ? undefined
      : await db.selectFrom('policy_bundle').select('archive').executeTakeFirst();
    if (stored) this.#engine.custom = await this.#verify(stored.archive).catch(() => undefined);
    if (!this.#engine.custom) throw new Error(`The bundle at KEYSTONE_POLICY_BUNDLE was refused. ${this.#error}`);
  }

  async poll(): Promise<void> {
    const { settings, log } = this.#context;
    if (!settings.policyBundle) return;
    try {
      const archive = await readArchive(settings, settings.policyBundle);
      if (sha256(archive) !== this.#loaded) await this.#activate(archive);
      this.#error = null;
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.#error) log.error({ reason: message }, 'the policy bundle was refused');
      this.#error = message;
    }
  }

  async reload(): Promise<PolicyStatus> {
    await this.poll();
    if (this.#error) throw new KeystoneError('policy.bundle.refused', this.#error);
    return this.status();
  }

  status(): PolicyStatus {
    const { custom, revision } = this.#engine;
    const bundle = custom ? { revision: custom.revision, loaded_at: custom.loadedAt.toISOString() } : null;
    return { revision, bundle, error: this.#error };
  }

  async #verify(archive: Uint8Array): Promise<CustomPolicy> {
    const { policyPublicKeyFile, policyTimeZone } = this.#context.settings;
    if (!policyPublicKeyFile) throw new Error('Set KEYSTONE_POLICY_PUBLIC_KEY_FILE to the key that signs it.');
    const key = createPublicKey(await readFile(policyPublicKeyFile));
    return CustomPolicy.load(await openSignedArchive(archive, key), policyTimeZone);
  }

  async #activate(archive: Uint8Array): Promise<void> {
    const custom = await this.#verify(archive);
    await this.#context.db.transaction().execute(async (trx) => {
      const changed = await trx
        .insertInto('policy_bundle')
        .values({ archive })
        .onConflict((conflict) =>
          conflict
            .column('singleton')
            .doUpdateSet({ archive })
            .where(sql<boolean>`policy_bundle.archive <> excluded.archive`),
        )
        .returning('singleton')
        .executeTakeFirst();
      const organisations = changed ? await trx.selectFrom('organisations').select('id').execute() : [];
      for (const { id } of organisations)
        await appendRecord(trx, systemCaller(id), { type: 'policy_bundle', fields: { revision: custom.revision } });
    });
    this.#engine.custom = custom;
    this.#loaded = sha256(archive);
  }
}
