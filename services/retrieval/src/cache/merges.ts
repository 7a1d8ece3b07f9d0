import type { Segment } from '@keystone/search';
import type { DiskCache } from './disk-cache.ts';
import { MERGED_SUFFIX, type Member, membersOf, openWords } from './merged-part.ts';
import { isReadable, type OpenPart, openPart } from './open-part.ts';

/** The word indexes of several segments, as one file of the disk cache. */
export interface Merge extends OpenPart {
  readonly name: string;
  readonly path: string;
  readonly segment: Segment;
  readonly members: readonly Member[];
}

export interface Membership {
  readonly merge: Merge;
  /** Among its members. */
  readonly place: number;
}

/**
 * The merged indexes in the disk cache. One stands in for whichever of its members a scope lists, with the others
 * masked, so it makes no difference to an answer which of them exist.
 */
export class Merges {
  /** Sources that a request found in many unmerged segments. */
  readonly wanted = new Set<string>();
  readonly #disk: DiskCache;
  readonly #byName = new Map<string, Merge>();
  readonly #byMember = new Map<string, Membership>();

  constructor(disk: DiskCache) {
    this.#disk = disk;
  }

  get all(): Merge[] {
    return [...this.#byName.values()];
  }

  of(segmentId: string): Membership | undefined {
    return this.#byMember.get(segmentId);
  }

  /** Whether a request may read it now. */
  use(merge: Merge): boolean {
    this.#disk.touch(merge.name);
    if (isReadable(merge)) return true;
    this.forget([merge.name]);
    return false;
  }

  /** Opens those among the folder's `names` that are new or were replaced, and forgets those that are gone. */
  async refresh(names: readonly string[]): Promise<void> {
    this.forget(this.all.flatMap((merge) => (isReadable(merge) && this.#disk.has(merge.name) ? [] : merge.name)));
    for (const name of names) if (name.endsWith(MERGED_SUFFIX) && !this.#byName.has(name)) await this.open(name);
  }

  async open(name: string): Promise<void> {
    const path = await this.#disk.find(name);
    if (!path) return;
    try {
      const part = openPart(path);
      const merge = { ...part, name, path, segment: openWords(path, part.bytes), members: membersOf(part.bytes) };
      this.#byName.set(name, merge);
      this.#enrol(merge);
    } catch {
      // It is of another release's format, so nothing says whose content it holds.
      await this.#disk.remove([name]);
    }
  }

  #enrol(merge: Merge): void {
    for (const [place, { id }] of merge.members.entries()) this.#byMember.set(id, { merge, place });
  }

  forget(names: readonly string[]): void {
    if (names.filter((name) => this.#byName.delete(name)).length === 0) return;
    this.#byMember.clear();
    for (const merge of this.#byName.values()) this.#enrol(merge);
  }

  remove(merges: readonly Merge[]): Promise<void> {
    const names = merges.map(({ name }) => name);
    this.forget(names);
    return this.#disk.remove(names);
  }
}
