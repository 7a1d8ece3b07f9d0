import type { Settings } from '@keystone/contracts';
import type { Command } from 'commander';
import { type Commands, counted, outputOf } from '../frame/index.ts';

type Host = typeof import('@keystone/host');

/** A command that opens the server's database itself, with the server's settings. */
function onDatabase(
  command: Command,
  run: (host: Host, settings: Settings, file: string) => Promise<[result: object, text: string]>,
): void {
  command
    .option('--data-dir <folder>', "the server's data folder (KEYSTONE_DATA_DIR, ~/.keystone/data)")
    .action(async () => {
      const host = await import('@keystone/host');
      const settings = host.readSettings(process.env, { dataDir: command.opts().dataDir });
      outputOf(command).print(...(await run(host, settings, command.processedArgs[0])));
    });
}

const aboutArchive = (records: number, advice: string): string =>
  records > 0 ? `\nThe archive holds ${counted(records, 'evidence record')}, and is not in the backup. ${advice}` : '';

export function addBackup(keystone: Commands): void {
  onDatabase(
    keystone.command('backup <file>', 'Write a consistent backup of the database'),
    async (host, settings, file) => {
      const { rows, archived } = await host.backUp(settings, file);
      const secret = settings.secret ? 'KEYSTONE_SECRET' : `${settings.dataDir}/secret`;
      return [
        { file, rows, archived },
        `Wrote ${counted(rows, 'row')} to ${file}. Restoring it needs ${secret}, which it does not hold.${aboutArchive(archived, 'Copy it after this backup, and keep the two together.')}`,
      ];
    },
  );
  onDatabase(
    keystone.command('restore <file>', 'Load a backup into an empty database or data folder'),
    async (host, settings, file) => {
      const restored = await host.restore(settings, file);
      const archive = aboutArchive(restored.archived, 'Set KEYSTONE_ARCHIVE to it, or to a copy.');
      return [restored, `Restored ${counted(restored.rows, 'row')}, as of ${restored.created_at}.${archive}`];
    },
  );
  onDatabase(
    keystone.command(
      'rotate-secret',
      'Encrypt stored keys and credentials under KEYSTONE_NEW_SECRET, or a generated secret',
    ),
    async (host, settings) => {
      const given = process.env.KEYSTONE_NEW_SECRET?.trim() || undefined;
      if (given && given.length < 16) throw new Error('KEYSTONE_NEW_SECRET must be at least 16 characters long.');
      const rotated = await host.rotateSecret(settings, given);
      const next = rotated.file
        ? `The new secret is in ${rotated.file}.`
        : 'Start every process with the new secret as KEYSTONE_SECRET.';
      return [
        rotated,
        `Encrypted ${counted(rotated.values, 'value')} again. ${next} Earlier backups still need the old one.`,
      ];
    },
  );
}
