import { FileMask } from '@keystone/search';
import { MIN_MERGED } from '../cache/merge-plan.ts';
import type { Merge, Merges } from '../cache/merges.ts';

/** What is needed here of a scope's segments. */
interface Listed {
  readonly id: string;
  readonly source: { readonly id: string };
  readonly visible: FileMask | undefined;
  readonly shared?: unknown;
}

/** One index that ranking reads: that of a segment, or a merge that stands in for several. */
export interface WordIndex<Origin> {
  /** Its first member. The others have the same source and kind. */
  readonly origin: Origin;
  readonly visible: FileMask | undefined;
  readonly merge?: Merge;
  /** Those of a merge's segments that are in the scope, in the order of their files. */
  readonly members?: readonly { readonly origin: Origin; readonly firstFile: number }[];
}

/** Of each of a merge's members, the segment of the scope that it is, if any. */
interface Held<Origin> {
  readonly merge: Merge;
  readonly origins: (Origin | undefined)[];
}

/** Exactly the visible files of these segments, in as few indexes as the cache has, and in the order of their sources. */
export function wordIndexes<Origin extends Listed>(segments: readonly Origin[], merges: Merges): WordIndex<Origin>[] {
  const indexes: (WordIndex<Origin> | Held<Origin>)[] = [];
  const held = new Map<Merge, Held<Origin>>();
  function hold(merge: Merge): Held<Origin> | undefined {
    if (!merges.use(merge)) return undefined;
    const fresh = { merge, origins: new Array(merge.members.length) };
    held.set(merge, fresh);
    indexes.push(fresh);
    return fresh;
  }
  let source: Listed['source'] | undefined;
  let unmerged = 0;
  for (const origin of segments) {
    // Two refs of a repository are two sources here, and may list the same segment.
    if (origin.source !== source) {
      held.clear();
      [source, unmerged] = [origin.source, 0];
    }
    const member = origin.shared ? undefined : merges.of(origin.id);
    const group = member && (held.get(member.merge) ?? hold(member.merge));
    if (group) group.origins[member.place] = origin;
    else indexes.push({ origin, visible: origin.visible });
    if (!group && !origin.shared && ++unmerged === MIN_MERGED) merges.wanted.add(source.id);
  }
  return indexes.map((index) => ('origins' in index ? merged(index) : index));
}

function merged<Origin extends Listed>({ merge, origins }: Held<Origin>): WordIndex<Origin> {
  const members: { origin: Origin; firstFile: number; fileCount: number }[] = [];
  merge.members.forEach(({ firstFile, fileCount }, place) => {
    const origin = origins[place];
    if (origin) members.push({ origin, firstFile, fileCount });
  });
  const { origin } = members[0] as { origin: Origin };
  if (members.length === origins.length && members.every((member) => !member.origin.visible))
    return { origin, visible: undefined, merge, members };
  const bytes = new Uint8Array(merge.segment.fileCount);
  for (const { origin, firstFile, fileCount } of members) {
    if (origin.visible) bytes.set(origin.visible.bytes.subarray(0, fileCount), firstFile);
    else bytes.fill(1, firstFile, firstFile + fileCount);
  }
  return { origin, visible: new FileMask(bytes), merge, members };
}
