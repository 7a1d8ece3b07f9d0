import { type ContextAnswer, type Request, routes } from '@keystone/contracts';
import { action, type Cli, type Commands, counted, readText } from '../frame/index.ts';
import { bindInput } from '../frame/route-input.ts';
import { noteUnreadConnections } from '../sources/unread.ts';

export async function showAnswer(cli: Cli, answer: ContextAnswer): Promise<void> {
  const { context, notices, passages } = answer;
  const scores = passages.flatMap(({ path, start_line, score, score_parts }) =>
    score_parts ? `${path}:${start_line} scored ${score?.toFixed(2)}: ${JSON.stringify(score_parts)}` : [],
  );
  cli.print(answer, [context.trimEnd(), ...scores].join('\n'));
  // These come after the passages, where a terminal still shows them.
  const used = `${counted(passages.length, 'passage')}, ${answer.tokens_used} of ${answer.token_budget} tokens`;
  cli.note(`${used}, attribution ${answer.attribution_id}`);
  (await import('../reading.ts')).showNotices(cli, notices);
}

/** With nothing typed, a question is about this checkout or folder if it can be named, and otherwise everything. */
export async function ask(cli: Cli, typed: Request<'retrieve'>): Promise<ContextAnswer> {
  const { placeOf, readAt } = await import('../reading.ts');
  const place = await placeOf(cli, typed);
  const { space_id, ref } = place.selected;
  // A remote that is not indexed is still passed, so that a notice says so.
  const repo_url = place.selected.repo_url ?? (space_id ? undefined : place.checkout?.remote);
  const scope = typed.scope ?? (repo_url || space_id ? 'project' : 'all');
  const query = typed.query === '-' ? await readText('-') : typed.query;
  return readAt(cli, { ...place, selected: { repo_url, space_id, ref } }, 'retrieve', { ...typed, query, scope });
}

async function read(cli: Cli, typed: Request<'readContext'>): Promise<ContextAnswer> {
  const { placeOf, placeOfSource, readAt, splitLines } = await import('../reading.ts');
  const { path: given, ...lines } = splitLines(typed.path);
  if (typed.repo_url || typed.space_id || typed.source_id) {
    return readAt(cli, await placeOf(cli, typed), 'readContext', { ...typed, ...lines, path: given });
  }
  // The path may lead into another checkout than the one that the command runs in.
  const { source_id, path, root } = await (await import('../sources/find.ts')).fileAt(cli.api, given);
  return readAt(cli, await placeOfSource(cli, { source_id, ref: typed.ref }, root), 'readContext', {
    ...typed,
    ...lines,
    path,
  });
}

async function whichFile(
  { api }: Cli,
  source_id: string | undefined,
  path: string,
): Promise<{ source_id: string; path: string }> {
  if (source_id) return { source_id, path };
  const { root: _, ...file } = await (await import('../sources/find.ts')).fileAt(api, path);
  return file;
}

export function addAsk(keystone: Commands): void {
  const asking = keystone.command(
    'ask <query...>',
    'Get the best passages for a question, or for standard input with -',
  );
  const question = bindInput(asking, routes.retrieve, { omit: ['project_path', 'ignored_arguments'] }, true);
  asking.action(
    action(async (cli) => {
      const answer = await ask(cli, (await question(cli)) as Request<'retrieve'>);
      await showAnswer(cli, answer);
      if (answer.passages.length === 0) await noteUnreadConnections(cli);
    }),
  );

  const reading = keystone.command('read <path>', 'Read an indexed file, or its lines as in src/retry.ts:12-48');
  const file = bindInput(reading, routes.readContext, { omit: ['ignored_arguments'] }, true);
  reading.action(action(async (cli) => showAnswer(cli, await read(cli, (await file(cli)) as Request<'readContext'>))));

  keystone.route('why <path>', 'explainPath', {
    summary: 'Say whether a file is indexed, and if not why',
    fill: (cli, { source_id, path = '' }) => whichFile(cli, source_id, path),
    say: ({ path, status, message, classification }) =>
      status === 'indexed'
        ? `${path} is indexed, as ${classification}.${message === 'It is indexed.' ? '' : ` ${message}`}`
        : `${path}${status === 'folder' ? ':' : ' is not indexed.'} ${message}`,
  });
}
