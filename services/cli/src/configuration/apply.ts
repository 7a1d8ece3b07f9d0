import { type Api, allItems } from '@keystone/client';
import { KeystoneError } from '@keystone/contracts';
import { type Cli, cell, counted, EXIT, onTerminal } from '../frame/index.ts';
import { loadPlaces, planConnections, untilListed } from './connections.ts';
import { Directory, limit } from './directory.ts';
import { planGroups } from './groups.ts';
import { type Change, Plan, type PlanOptions } from './plan.ts';
import { planPolicies } from './policies.ts';
import { type ConfigurationFile, readConfiguration } from './read-file.ts';
import { origins, readCredentials } from './secrets.ts';
import { planSettings, planSpaces, thingOf } from './spaces.ts';

export interface ApplyOptions extends PlanOptions {
  dryRun?: boolean;
}

const SIGNS = { create: '+', update: '~', delete: '-' } as const;

/** Groups come first, since the rest name them, and policies before sources, so that the first sync obeys them. */
async function makePlan(api: Api, file: ConfigurationFile, options: PlanOptions): Promise<Plan> {
  const { groups, policies, organisation_space, spaces: projects, connections: hosts } = file.wanted;
  const plan = new Plan(api, await Directory.load(api), options);
  const { connections, spaces } = await loadPlaces(api);
  if (groups) await planGroups(plan, groups);
  if (policies) await planPolicies(plan, policies);
  if (organisation_space)
    await planSettings(plan, thingOf(spaces.organisation), true, [[['organisation_space'], organisation_space]]);
  if (projects) await planSpaces(plan, projects, spaces);
  if (hosts) await planConnections(plan, hosts, connections, spaces);
  if (plan.faults.length > 0) throw file.refusal(plan.faults);
  return plan;
}

const detailsOf = ({ details = [], credentials }: Change): string[] => [...details, ...origins(credentials?.fields)];

function changesInWords(changes: Change[]): string[] {
  return changes.flatMap((change) => [
    `${SIGNS[change.action]} ${cell(change.what)}`,
    ...detailsOf(change).map((line) => `    ${cell(line)}`),
  ]);
}

const waitingInWords = ({ waiting }: Plan): string[] => waiting.map((what) => `? Not compared: ${cell(what)}`);

function leftInWords({ kept, warnings }: Plan): string[] {
  return [
    ...kept.map(({ what, flag }) => `= Not in the file, and kept without ${flag}: ${cell(what)}`),
    ...warnings.map((warning) => `Warning: ${cell(warning)}`),
  ];
}

function tally(changes: Change[], words: Record<Change['action'], string>): string {
  const count = (action: string): number => changes.filter((change) => change.action === action).length;
  return Object.entries(words)
    .map(([action, word]) => `${count(action)} ${word}`)
    .join(', ');
}

function stopped(cause: string, done: Change[]): KeystoneError {
  const made = `${counted(done.length, 'change')} had been made.`;
  return new KeystoneError('cli.configuration.unfinished', `${cause} ${made}`);
}

function report(cli: Cli, plan: Plan, changes: Change[], notes: string[], lines: string[]): void {
  const { kept, waiting, warnings } = plan;
  const value = {
    changes: changes.map((change) => ({ action: change.action, what: change.what, details: detailsOf(change) })),
    kept: kept.map(({ what }) => what),
    not_compared: waiting,
    warnings,
    notes,
  };
  cli.print(value, [...leftInWords(plan), ...notes, ...lines].join('\n'));
}

const planned = (changes: Change[]): string =>
  changes.length === 0
    ? 'Nothing to change.'
    : `Plan: ${tally(changes, { create: 'to create', update: 'to update', delete: 'to delete' })}.`;

/**
 * Shows a plan and carries it out, until a new plan is empty. A later plan holds what the earlier one could not yet see,
 * such as the repositories of a new connection.
 */
export async function apply(cli: Cli, path: string, options: ApplyOptions): Promise<void> {
  const { api } = cli;
  const file = await readConfiguration(path);
  function say(lines: string[]): void {
    if (!cli.json) cli.print({}, lines.join('\n'));
    // Standard output is kept for the JSON, but nobody is asked about a plan that they have not seen.
    else if (onTerminal()) process.stderr.write(`${lines.join('\n')}\n`);
  }
  const done: Change[] = [];
  const notes: string[] = [];
  let plan = await makePlan(api, file, options);
  if (options.dryRun) {
    say([...changesInWords(plan.changes), ...waitingInWords(plan)]);
    return report(cli, plan, plan.changes, notes, [planned(plan.changes)]);
  }

  for (let first = true; plan.changes.length > 0 || (first && plan.waiting.length > 0); first = false) {
    const { changes } = plan;
    const made = new Set(done.map(({ action, what }) => `${action} ${what}`));
    const repeated = changes.find(({ action, what }) => made.has(`${action} ${what}`));
    if (repeated) throw stopped(`The ${cell(repeated.what)} still differs from the file after it was changed.`, done);
    say([...changesInWords(changes), ...waitingInWords(plan), planned(changes)]);
    const credentials = await readCredentials(file, changes);
    if (changes.length > 0) await cli.confirm('Make these changes?');
    for (const change of changes) {
      const note = await change.run(credentials.get(change) ?? {}).catch((error: Error) => {
        for (const one of notes) cli.note(one);
        error.message = stopped(`Could not ${change.action} the ${cell(change.what)}: ${error.message}`, done).message;
        throw error;
      });
      if (typeof note === 'string') notes.push(note);
      done.push(change);
    }
    if (file.wanted.connections?.some(({ repositories }) => repositories?.length)) {
      cli.note('Waiting for the connections to list their repositories.');
      await untilListed(api, await allItems((cursor) => api.listConnections({ limit, cursor })));
    }
    plan = await makePlan(api, file, { ...options, updateSecrets: false, later: true });
  }

  const summary = `Applied: ${tally(done, { create: 'created', update: 'updated', delete: 'deleted' })}.`;
  const unfinished =
    plan.waiting.length > 0 ? ['The server may not match the file, since some of it was not compared.'] : [];
  report(cli, plan, done, notes, [...waitingInWords(plan), done.length > 0 ? summary : planned([]), ...unfinished]);
  if (unfinished.length > 0) process.exitCode = EXIT.failed;
}
