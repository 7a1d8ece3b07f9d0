import { allItems, changeLatest } from '@keystone/client';
import type { DlpRules, Request } from '@keystone/contracts';
import { Argument } from 'commander';
import { previewInWords } from '../dlp-preview.ts';
import { action, aligned, type Cli, type Commands } from '../frame/index.ts';

function describe({ actions, patterns, allowed }: DlpRules): string {
  const rows = [
    ...Object.entries(actions),
    ...patterns.map(({ kind, pattern }) => [kind, `matches ${pattern}`]),
    ...allowed.map((one) => [one, 'is a false hit']),
  ];
  return rows.length > 0 ? aligned(rows) : 'Nothing is changed from the default.';
}

interface Flags {
  space?: string;
  pattern?: string;
  dryRun?: boolean;
}

/** Says what a change would hide, and whether it is stricter at all. */
async function warn(cli: Cli, change: Request<'previewDlpRules'>): Promise<boolean> {
  const preview = await cli.api.previewDlpRules(change);
  if (preview.stricter) cli.note(previewInWords(preview, change));
  return preview.stricter;
}

async function edit(cli: Cli, { space, dryRun }: Flags, change: (rules: DlpRules) => Partial<DlpRules>): Promise<void> {
  const space_id = space && (await cli.id('space', space));
  const proposed = { space_id, ...change(await cli.api.getDlpRules({ space_id })) };
  if (dryRun) {
    const preview = await cli.api.previewDlpRules(proposed);
    return cli.print(preview, previewInWords(preview, proposed));
  }
  if (await warn(cli, proposed)) await cli.confirm('Change the policy?');
  const rules = await changeLatest(
    (options) => cli.api.getDlpRules({ space_id }, options),
    (now, options) => cli.api.updateDlpRules({ space_id, ...change(now) }, options),
  );
  cli.print(rules, describe(rules));
}

/** A value can be in several documents, of which only some still have it. */
async function noteGoneValues(cli: Cli, { space_id, fingerprint }: Partial<Request<'allowDlpHit'>>): Promise<object> {
  for (const finding of await allItems((cursor) => cli.api.listDlpFindings({ space_id, fingerprint, cursor }))) {
    if (finding.restorable === false) cli.note(`Line ${finding.line} of ${finding.path} cannot get the value back.`);
  }
  return {};
}

export function addDlp(keystone: Commands): void {
  const dlp = keystone.group('dlp', 'Choose what is redacted or withheld, and review findings');
  const inSpace = ['--space <space>', "a space's policy, not the organisation's"] as const;
  const dryRun = ['--dry-run', 'only count what would be hidden'] as const;
  const yes = ['-y, --yes', 'do not ask first'] as const;
  dlp.route('kinds', 'listDlpKinds', {
    columns: ['kind', 'group', ['default', (one) => one.default_action], 'description'],
  });
  dlp.route('show', 'getDlpRules', { say: describe });
  dlp
    .command('set <kind>', 'Allow, redact or withhold a kind or a group of kinds')
    .addArgument(new Argument('<action>').choices(['allow', 'redact', 'withhold']))
    .option('--pattern <expression>', 'make it a custom kind that matches this RE2 expression')
    .option(...inSpace)
    .option(...dryRun)
    .option(...yes)
    .action(
      action((cli, kind: string, chosen: DlpRules['actions'][string], flags: Flags) =>
        edit(cli, flags, ({ actions, patterns }) => ({
          actions: { ...actions, [kind]: chosen },
          patterns: flags.pattern
            ? [...patterns.filter((one) => one.kind !== kind), { kind, pattern: flags.pattern }]
            : patterns,
        })),
      ),
    );
  dlp
    .command('unset <kind>', 'Return a kind or group to its default, or remove a custom kind')
    .option(...inSpace)
    .option(...dryRun)
    .option(...yes)
    .action(
      action((cli, kind: string, flags: Flags) =>
        edit(cli, flags, ({ actions: { [kind]: _, ...actions }, patterns }) => ({
          actions,
          patterns: patterns.filter((one) => one.kind !== kind),
        })),
      ),
    );
  dlp.route('reset', 'resetDlpRules', {
    confirm: 'Remove every change to this DLP policy?',
    fill: (cli, { space_id }) => warn(cli, { space_id, actions: {}, patterns: [], allowed: [] }).then(() => ({})),
  });
  dlp.route('erase-originals', 'eraseDlpOriginals', {
    confirm:
      'Erase the originals of all text that a stricter policy has rewritten? No looser policy can then restore it.',
    say: 'Erased the originals. Backups keep their own copies.',
  });
  dlp.route('findings', 'listDlpFindings', {
    columns: [
      ['file', ({ path, source_id }) => path ?? `(in source ${source_id})`],
      'line',
      'kind',
      'fingerprint',
      'restorable',
    ],
  });
  dlp.route('allowed', 'listAllowedDlpValues', {
    columns: [
      'fingerprint',
      'kind',
      ['found in', ({ path, line }) => path && `${path}:${line}`],
      'allowed_by',
      'allowed_at',
    ],
  });
  dlp.route('allow <fingerprint>', 'allowDlpHit', { fill: noteGoneValues });
  dlp.route('disallow <fingerprint>', 'disallowDlpHit', {
    confirm: 'Stop allowing this value?',
    async fill(cli, { space_id, fingerprint }) {
      const { allowed } = await cli.api.getDlpRules({ space_id });
      await warn(cli, { space_id, allowed: allowed.filter((one) => one !== fingerprint) });
      return {};
    },
  });
}
