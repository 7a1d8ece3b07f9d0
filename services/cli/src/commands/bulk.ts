import { asPreviewed, type BulkItem, type BulkResult, routes } from '@keystone/contracts';
import { action, type Commands, counted, EXIT, table } from '../frame/index.ts';
import { bindInput } from '../frame/route-input.ts';

type BulkRoute = 'bulkGrant' | 'bulkRevoke' | 'bulkSync' | 'bulkConfirm';

function summary(items: BulkItem[], changes: string): string {
  const count = (outcome: BulkItem['outcome']): number => items.filter((item) => item.outcome === outcome).length;
  return `${counted(count('changed'), 'change')} ${changes}, ${count('unchanged')} left alone, ${count('refused')} refused.`;
}

function listing(items: BulkItem[]): string {
  const words = { changed: 'change', unchanged: 'none', refused: 'refused' };
  return table(items, [
    ['space', (one) => one.name],
    ['effect', (one) => words[one.outcome]],
    'detail',
    ['id', (one) => one.space_id],
  ]);
}

/** Shows the preview, asks on a terminal, and then changes exactly the spaces that it showed. */
function addChange(bulk: Commands, usage: string, about: string, name: BulkRoute, set: object = {}): void {
  const command = bulk.command(usage, about);
  const shape = {
    omit: Object.keys(set),
    rename: { principal_id: 'who', names: 'match' },
    names: { principal_id: 'grantee' },
  } as const;
  const read = bindInput(command, routes[name], shape, false);
  command.option('-y, --yes', 'do not ask first').action(
    action(async (cli) => {
      const { space_ids, names, connection_id, all, preview, ...change } = await read(cli);
      const send = (fields: object): Promise<BulkResult> => cli.api[name]({ ...change, ...set, ...fields } as never);
      const plan = await send({ space_ids, names, connection_id, all, preview: true });
      const planned = asPreviewed(plan);
      if (!cli.json) cli.print(plan, listing(plan.items));
      let result = { ...plan, preview: preview === true };
      if (!preview && planned) {
        await cli.confirm(`${summary(plan.items, 'to make')} Go on?`);
        const done = await send(planned);
        const rest = plan.items.filter(({ outcome }) => outcome !== 'changed');
        result = { ...done, items: [...done.items, ...rest] };
      }
      cli.print(result, summary(result.items, preview ? 'would be made' : 'made'));
      if (result.items.some(({ outcome }) => outcome === 'refused')) process.exitCode = EXIT.failed;
    }),
  );
}

export function addBulk(keystone: Commands): void {
  const bulk = keystone.group('bulk', 'Grant, revoke, sync or confirm in many spaces at once, with a preview');
  addChange(
    bulk,
    'grant <who> [role]',
    'Make someone a reader (the default), writer or admin of many spaces',
    'bulkGrant',
  );
  addChange(bulk, 'revoke <who>', routes.bulkRevoke.summary, 'bulkRevoke');
  addChange(bulk, 'sync', routes.bulkSync.summary, 'bulkSync');
  addChange(bulk, 'confirm', 'Confirm many spaces for everyone who may read them', 'bulkConfirm', { confirmed: true });
  addChange(bulk, 'unconfirm', 'Withdraw the confirmation of many spaces', 'bulkConfirm', { confirmed: false });
}
