import type { ApplyOptions } from '../configuration/apply.ts';
import { action, type Commands } from '../frame/index.ts';

export function addConfiguration(keystone: Commands): void {
  keystone
    .command('apply <file>', 'Make groups, spaces, sources, connections, grants and policies match a YAML file')
    .option('--dry-run', 'only show the plan')
    .option('--prune', 'delete what a list in the file leaves out, except spaces')
    .option('--prune-spaces', 'delete the project spaces that the file leaves out, with all that they hold')
    .option('--update-secrets', 'send every credential again, as after a token was replaced')
    .option('-y, --yes', 'do not ask first')
    .action(
      action(async (cli, file: string, flags: ApplyOptions) =>
        (await import('../configuration/apply.ts')).apply(cli, file, flags),
      ),
    );
  keystone
    .command('export', 'Print the file for `keystone apply` that describes this organisation, with no secret in it')
    .action(action(async (cli) => (await import('../configuration/export.ts')).exportConfiguration(cli)));
}
