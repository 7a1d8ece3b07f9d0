import { type Kind, NOUNS } from './directory.ts';
import type { Plan } from './plan.ts';
import type { Path } from './read-file.ts';
import type { BySubject } from './schema.ts';
import { named, type Thing } from './thing.ts';

const KINDS = Object.keys(NOUNS) as Kind[];

export function findSubject(plan: Plan, at: Path, kind: Kind, name: string): Thing | undefined {
  const found = plan.directory.named(kind, name);
  if (found.some(({ id }) => plan.prunedGroups.has(id)))
    return plan.fault(at, `--prune would delete the ${named(NOUNS[kind], name)}. List it under groups`);
  if (found.length === 1) return found[0];
  const ids = found.map(({ id }) => id).join(', ');
  const advice = {
    groups: 'List it under groups',
    people: 'Give the email of an account',
    service_accounts: 'Create it first',
  };
  return plan.fault(
    at,
    found.length > 1
      ? `more than one ${NOUNS[kind]} has this name. Give one of their ids: ${ids}`
      : `there is no ${named(NOUNS[kind], name)}. ${advice[kind]}`,
  );
}

/** The values that a file gives, by whom they are for. */
export function findSubjects<Value>(plan: Plan, at: Path, given: BySubject<Value>): Map<Thing, Value> {
  const values = new Map<Thing, Value>();
  if (given.organisation !== undefined) values.set(plan.directory.organisation, given.organisation);
  for (const kind of KINDS) {
    for (const [name, value] of Object.entries(given[kind] ?? {})) {
      const subject = findSubject(plan, [...at, kind, name], kind, name);
      if (subject && values.has(subject)) plan.fault([...at, kind, name], 'it is listed twice');
      if (subject) values.set(subject, value);
    }
  }
  return values;
}
