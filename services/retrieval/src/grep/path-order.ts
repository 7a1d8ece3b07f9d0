export interface Paths {
  /** The group of each path. Groups come in the order of their numbers. */
  readonly groups: Uint32Array;
  /** Joined by NUL, which no path holds. One string crosses to a thread far faster than many. */
  readonly paths: string;
}

/** The places of the paths, by group and then by path. */
export function pathOrder({ groups, paths }: Paths): Uint32Array {
  const names = paths.split('\0');
  const compare = (a = '', b = ''): number => (a < b ? -1 : Number(a > b));
  const places = Array.from(groups.keys());
  return Uint32Array.from(places.sort((a, b) => (groups[a] ?? 0) - (groups[b] ?? 0) || compare(names[a], names[b])));
}
