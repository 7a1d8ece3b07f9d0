import { type Api, allItems } from '@keystone/client';
import type { ErrorCode, Space } from '@keystone/contracts';

/** A thing that a name on the command line may refer to. */
export interface Candidate {
  id: string;
  /** Everything that people may call it. */
  names: string[];
  /** What tells it apart from another of the same name. */
  label: string;
  /** It gives way to a namesake of a lower rank. Default: 0. */
  rank?: number;
}

export interface NamedKind {
  noun: string;
  missing: ErrorCode;
  /** May hold more than those that match. */
  candidates(api: Api, name: string): Promise<Candidate[]>;
}

export function folded(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

/** The candidates that go by this name: as it was typed or, failing that, in any letter case. */
export function matching(candidates: Candidate[], name: string): Candidate[] {
  const exact = candidates.filter(({ id, names }) => id === name || names.includes(name));
  return exact.length > 0 ? exact : candidates.filter(({ names }) => names.map(folded).includes(folded(name)));
}

/**
 * What a name means, and the namesakes that gave way to it. For a `drastic` command, a thing that is spelt as typed gives
 * way to none that is spelt otherwise: whoever deletes a member's `billing` must not lose the company's `Billing`.
 */
export function resolve(
  candidates: Candidate[],
  name: string,
  drastic = false,
): { found: Candidate[]; passedOver: Candidate[] } {
  const named = candidates.filter((one) => matching([one], name).length > 0);
  const best = named.reduce((least, { rank = 0 }) => Math.min(least, rank), Infinity);
  const found = matching(
    named.filter(({ rank = 0 }) => rank === best),
    name,
  );
  const passedOver = named.filter(({ rank = 0 }) => rank > best);
  const asTyped = ({ names }: Candidate): boolean => names.includes(name);
  if (drastic && !found.some(asTyped)) found.push(...passedOver.filter(asTyped));
  return { found, passedOver };
}

/**
 * The spaces that the caller sees, each with the rank of its name and of the names of what it holds. Any member can make
 * a space of any name and grant it to anyone, which must neither block nor divert a colleague's command.
 */
export async function rankedSpaces(api: Api): Promise<(Space & { rank: number })[]> {
  const spaces = await allItems((cursor) => api.listSpaces({ limit: 1000, cursor }));
  const administrator =
    spaces.some(({ made_by_member }) => made_by_member) &&
    (await api.checkPolicy({ action: 'org:admin' })).decision === 'allow';
  return spaces.map((space) => ({
    ...space,
    rank: 2 * Number(administrator && space.made_by_member) + Number(!space.trusted),
  }));
}
