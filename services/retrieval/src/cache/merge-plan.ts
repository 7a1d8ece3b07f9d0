/** Fewer segments than this are searched as quickly apart. */
export const MIN_MERGED = 16;
/** Smaller segments are those of recent writes, which the indexer will soon replace. */
const MIN_MEMBER_BYTES = 32 * 1024;

export interface Mergeable {
  readonly id: string;
  /** The size of its `words` part. */
  readonly bytes: number;
  /** Equal for segments that a scope nearly always lists together. */
  readonly group: string;
}

export interface MergePlan<Merge> {
  /** The ids of the segments of each merge to make. */
  readonly make: string[][];
  /** Those that the new ones leave without a use. */
  readonly drop: Merge[];
}

/**
 * What to merge among one source's live segments. A merge is kept while all its members are live, and a small one is
 * taken into the next, so the work follows the change and the number of merges follows the size of the source.
 */
export function planMerges<Merge extends { readonly members: readonly { readonly id: string }[] }>(
  live: readonly Mergeable[],
  existing: readonly Merge[],
  maxBytes: number,
): MergePlan<Merge> {
  const byId = new Map(live.map((segment) => [segment.id, segment]));
  const own = existing.filter(({ members }) => members.some(({ id }) => byId.has(id)));
  const kept = new Map<string, Merge>();
  const small = new Set<Merge>();
  for (const merge of own.toSorted((a, b) => b.members.length - a.members.length)) {
    const members = merge.members.map(({ id }) => byId.get(id));
    if (members.some((one) => !one || kept.has(one.id) || one.group !== members[0]?.group)) continue;
    for (const { id } of merge.members) kept.set(id, merge);
    if (sizeOf(members as Mergeable[]) < maxBytes / 2) small.add(merge);
  }

  const make: string[][] = [];
  const fitting = live.filter(({ bytes }) => bytes >= MIN_MEMBER_BYTES && bytes <= maxBytes / 2);
  for (const name of new Set(fitting.map(({ group }) => group))) {
    const group = fitting.filter((segment) => segment.group === name);
    if (group.filter(({ id }) => !kept.has(id)).length < MIN_MERGED) continue;
    const free = group.filter(({ id }) => !kept.has(id) || small.has(kept.get(id) as Merge));
    for (const { id } of free) kept.delete(id);
    make.push(...inEvenRuns(free, maxBytes));
  }
  const staying = new Set(kept.values());
  return { make, drop: own.filter((merge) => !staying.has(merge)) };
}

function sizeOf(segments: readonly Mergeable[]): number {
  return segments.reduce((sum, { bytes }) => sum + bytes, 0);
}

function inEvenRuns(segments: readonly Mergeable[], maxBytes: number): string[][] {
  const total = sizeOf(segments);
  const runs = Array.from({ length: Math.ceil(total / maxBytes) }, (): string[] => []);
  let before = 0;
  for (const { id, bytes } of segments) {
    runs[Math.floor((before * runs.length) / total)]?.push(id);
    before += bytes;
  }
  return runs.filter(({ length }) => length > 0);
}
