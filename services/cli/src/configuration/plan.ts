import type { Api } from '@keystone/client';
import type { Directory } from './directory.ts';
import type { Fault, Path } from './read-file.ts';
import type { Secret } from './schema.ts';

export type Credentials = Record<string, Secret | string | boolean | undefined>;

export interface Change {
  action: 'create' | 'update' | 'delete';
  what: string;
  details?: string[];
  /** What the server never shows again. It is read before the first change is made. */
  credentials?: { at: Path; fields: Credentials };
  /** It may return something that the person must be told. */
  run(credentials: object): Promise<unknown>;
}

export interface PlanOptions {
  prune?: boolean;
  pruneSpaces?: boolean;
  updateSecrets?: boolean;
  /** Changes have been made in this run. */
  later?: boolean;
}

/** How the server differs from the file. Making one changes nothing. */
export class Plan {
  readonly api: Api;
  readonly directory: Directory;
  readonly options: PlanOptions;
  readonly #changes: Change[] = [];
  readonly #deletions: Change[] = [];
  /** What the file leaves out, and no flag said to delete. */
  readonly kept: { what: string; flag: string }[] = [];
  /** What cannot be compared until something else has happened. */
  readonly waiting: string[] = [];
  readonly warnings: string[] = [];
  readonly faults: Fault[] = [];
  /** The ids of the groups that it deletes, which the rest of the file must not name. */
  readonly prunedGroups = new Set<string | undefined>();

  constructor(api: Api, directory: Directory, options: PlanOptions) {
    this.api = api;
    this.directory = directory;
    this.options = options;
  }

  /** Deletions come last, and a part before its whole, so that nothing goes before its replacement is there. */
  get changes(): Change[] {
    return [...this.#changes, ...this.#deletions.toReversed()];
  }

  add(change: Change): void {
    this.#changes.push(change);
  }

  /** Something that the server has and the file leaves out. */
  unlisted(deletion: Omit<Change, 'action'>, option: 'prune' | 'pruneSpaces' = 'prune'): void {
    const { what } = deletion;
    if (!this.options[option]) this.kept.push({ what, flag: option === 'prune' ? '--prune' : '--prune-spaces' });
    // No dry run showed this space. A deleted connection left it behind, or a new one is still making it.
    else if (option === 'pruneSpaces' && this.options.later) this.kept.push({ what, flag: 'another run' });
    else this.#deletions.push({ ...deletion, action: 'delete' });
  }

  fault(at: Path, text: string): undefined {
    this.faults.push({ at, text });
  }

  /** The entries with their paths. One that repeats an earlier key is a fault. */
  distinct<Entry>(at: Path, entries: readonly Entry[], keyOf: (entry: Entry) => string): [Path, Entry][] {
    const seen = new Set<string>();
    return entries.flatMap((entry, index): [Path, Entry][] => {
      const key = keyOf(entry);
      if (seen.has(key)) this.fault([...at, index], `${key} is listed twice`);
      const first = !seen.has(key);
      seen.add(key);
      return first ? [[[...at, index], entry]] : [];
    });
  }
}
