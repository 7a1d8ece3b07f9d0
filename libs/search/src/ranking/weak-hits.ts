import type { Place, Ranked } from './candidate.ts';
import type { Signals } from './signals.ts';
import type { Column } from './weights.ts';

/** How far a passage's score may trail the best before it is much weaker. Set on the quality benchmark. */
const MAX_GAP = { symbol: 4.5, other: 12 };
/** Once a symbol's definition is found, a passage that only mentions it has to be nearly as good. */
const MAX_GAP_FOR_MENTION = 2;
/** Below this, the `definition` signal is that of a qualifier, such as the class in `Session.load`. */
const DEFINES = 0.4;

/** Marks the passages that are much weaker than the best. `ranked` is `candidates`, scored and sorted. */
export function markWeak(
  ranked: readonly Ranked[],
  { candidates, signals, column }: { candidates: readonly Place[]; signals: Signals; column: Column },
): Ranked[] {
  const [best] = ranked;
  if (best === undefined) return [];
  const definitions = column === 'symbol' ? candidates.filter((_, at) => (signals.definition[at] ?? 0) > DEFINES) : [];
  const defines = ({ segmentIndex, chunk }: Place): boolean =>
    definitions.some((other) => other.segmentIndex === segmentIndex && other.chunk === chunk);
  const isDefined = defines(best);
  return ranked.map((passage) => {
    const gap =
      isDefined && !defines(passage) ? MAX_GAP_FOR_MENTION : MAX_GAP[column === 'symbol' ? 'symbol' : 'other'];
    return passage.score < best.score - gap ? { weak: true, ...passage } : passage;
  });
}
