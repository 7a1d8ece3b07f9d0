import { type NotSearched, type Output, type RecordedPassage, type Request, routes } from '@keystone/contracts';
import { action, type Commands, cell, details, follow, table } from '../frame/index.ts';
import { bindInput } from '../frame/route-input.ts';
import { addExport } from './audit/export.ts';
import { addReceipt } from './audit/receipt.ts';
import { addUsage } from './audit/usage.ts';
import { addVerify } from './audit/verify.ts';

function addFollow(audit: Commands): void {
  const command = audit.command('follow', 'Print records as JSON Lines as they are sealed, until the access ends');
  const read = bindInput(command, routes.streamEvidenceRecords, { omit: ['last_event_id'] }, false);
  command.action(
    action(async (cli) => {
      const input: Request<'streamEvidenceRecords'> = await read(cli);
      await follow(cli, {
        open: (lastId) =>
          cli.api.streamEvidenceRecords({ ...input, last_event_id: lastId === undefined ? undefined : Number(lastId) }),
      });
    }),
  );
}

const actorOf = (record: { actor_email?: string; actor_name?: string }): unknown =>
  record.actor_email ?? record.actor_name;

function place({ path, start_line, end_line, commit, source_id }: RecordedPassage): string {
  if (path === undefined) return `(hidden or erased, in source ${source_id})`;
  return `${path}${start_line ? `:${start_line}-${end_line}` : ' (name only)'}${commit ? ` @${commit.slice(0, 12)}` : ''}`;
}

function attribution({ passages, links, ...record }: Output<'getAttribution'>): string {
  const released = table(passages, [['released', place], 'classification', 'redactions']);
  return [details(record), released, ...(links.length > 0 ? [table(links, ['request_id', 'time'])] : [])].join('\n\n');
}

interface SearchByPath {
  items: unknown[];
  not_searched?: NotSearched[];
}

/** Finding nothing is no all-clear unless everything was searched, and a script must be able to tell. */
const isInconclusive = ({ items, not_searched = [] }: SearchByPath): boolean =>
  items.length === 0 && not_searched.length > 0;

function withGaps(answer: SearchByPath, found: string): string {
  const gaps = (answer.not_searched ?? []).map(({ reason, source_id, message }) =>
    reason === 'deleted' ? `${message} See \`keystone audit list --source ${source_id}\`.` : message,
  );
  const head = isInconclusive(answer) ? 'No release was found, but that is no all-clear.' : found;
  return gaps.length > 0 ? `${head}\n\n${gaps.map((gap) => `- ${cell(gap)}`).join('\n')}` : head;
}

function records(answer: Output<'listEvidenceRecords'>): string {
  return withGaps(answer, table(answer.items, ['index', 'time', 'type', ['actor', actorOf], 'client', 'summary']));
}

function exposure(answer: Output<'listExposure'>): string {
  const received = table(answer.items, [
    'time',
    ['who', actorOf],
    'client',
    ['passages', ({ passages }) => passages.map(place)],
    ['responses', ({ links }) => links.map((link) => link.request_id ?? link.link_id)],
    'attribution_id',
  ]);
  const limited = answer.documents.map(({ path, readers }) => cell(`${path} is limited to ${readers.join(', ')}.`));
  return [withGaps(answer, received), ...(limited.length > 0 ? [limited.join('\n')] : [])].join('\n\n');
}

export function addAudit(keystone: Commands): void {
  const audit = keystone.group('audit', 'Query, export and verify the evidence log');
  addVerify(audit);
  audit.route('list', 'listEvidenceRecords', {
    summary: 'List records, newest first',
    limit: 50,
    set: { order: 'newest' },
    say: records,
    fails: isInconclusive,
  });
  audit.route('download', 'downloadEvidenceRecords');
  addFollow(audit);
  audit.route('show <attribution>', 'getAttribution', { say: attribution });
  audit.route('link <attribution> [request]', 'linkAttribution', { say: ({ link_id }) => link_id });
  audit.route('exposure <path>', 'listExposure', { say: exposure, fails: isInconclusive });
  addUsage(audit);
  addReceipt(audit);
  addExport(audit);
  audit.route('checkpoint', 'getCheckpoint');
  audit.route('inclusion <index>', 'getInclusionProof');
  audit.route('consistency <from> [to]', 'getConsistencyProof');
  audit.route('keys', 'listEvidenceKeys');
  audit.route('rotate-key', 'rotateEvidenceKey', { confirm: 'Replace the key that signs checkpoints?' });
  audit.route('settings', 'getEvidenceSettings');
  audit.route('set', 'updateEvidenceSettings');
  audit.route('erase <user>', 'eraseEvidenceText', {
    confirm: 'Erase the queries, addresses, name and email of <user> from the log? It cannot be undone.',
    say: 'Erased the text about <user>.',
  });
}
