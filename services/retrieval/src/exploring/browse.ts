import { type BrowseItem, type Input, KeystoneError, type Notice } from '@keystone/contracts';
import { type Redacted, redact } from '@keystone/dlp';
import { repositoryKey } from '@keystone/remotes';
import { sourceHeader } from '../answer/passage.ts';
import { nameSpaces, oneLine } from '../answer/user-text.ts';
import type { RetrievalCall } from '../call.ts';
import { plainPath } from '../open-file.ts';
import type { ListedFile, Origin, Scope, ScopeSource } from '../scope/scope.ts';
import { loadRefs } from '../scope/sources.ts';
import { listOutlines } from '../symbols/outline.ts';
import { exploring } from './frame.ts';
import { type Entry, type Listing, locate, type Page, pageOf } from './listing.ts';

const NAME_LENGTH = 1000;

const isShown = ({ contentId, reason }: ListedFile): boolean => contentId !== null || reason === 'empty';

export const browse = exploring('browse', { find: findInTree });

async function findInTree(
  scope: Scope,
  request: Input<'browse'>,
  page: Page,
  call: RetrievalCall,
): Promise<Listing<BrowseItem>> {
  const path = plainPath(request.path);
  if (!(path || request.repo_url || request.space_id || request.source_id))
    return listRepositories(scope, request, page, call);
  const isWanted = (other: string): boolean => other === path;
  if (!(await scope.list(isWanted)).some(isShown)) return call.inTurn(() => listFolder(scope, path, page));
  return listOutlines(call, scope, await scope.files(isWanted), page);
}

async function listRepositories(
  scope: Scope,
  { format }: Input<'browse'>,
  page: Page,
  { db }: RetrievalCall,
): Promise<Listing<BrowseItem>> {
  const sources = scope.sources.filter(({ kind, sync }) => (kind === 'git' || kind === 'folder') && !sync?.hidden);
  const refsOf = new Map(sources.map(({ id }) => [id, [] as string[]]));
  for (const { source_id, name } of await loadRefs(db, [...refsOf.keys()])) refsOf.get(source_id)?.push(name);
  const entries = sources.map((source): Entry<BrowseItem> => {
    const { id, name, space, selectedByName } = source;
    const refs = refsOf.get(id) ?? [];
    const line = (listed: string): Redacted =>
      oneLine(`${name}${selectedByName || format !== 'text' ? '' : ` source_id=${id}`}${listed}`, Infinity) as Redacted;
    const entry = {
      item: { type: 'repository', name, repo_url: remoteOf(source), space_id: space.id, source_id: id, refs } as const,
      position: [source.position],
      header: '## Repositories',
    };
    if (refs.length <= 1) return { ...entry, text: line('') };
    return {
      ...entry,
      text: line(` refs: ${refs.join(' ')}`),
      shorter: () => ({ ...entry, text: line(` (${refs.length} refs)`) }),
    };
  });
  return { ...pageOf(entries, page), noun: 'repositories', notices: await documentNotices(scope) };
}

/** A source keeps its old key until a sync from its new address has gone live. */
function remoteOf({ repo_key, repo_url }: ScopeSource): string | null {
  return repo_url && repositoryKey(repo_url) === repo_key ? repo_url : repo_key;
}

async function documentNotices(scope: Scope): Promise<Notice[]> {
  const documents = await scope.list(
    undefined,
    scope.segments.filter(({ source }) => source.kind === 'documents'),
  );
  const spaces = [...new Set(documents.filter(isShown).map(({ origin }) => origin.source.space))];
  const message = `To list their documents, pass one of these as space_id: ${nameSpaces(spaces)}.`;
  return spaces.length > 0 ? [{ code: 'context.browse.documents', message }] : [];
}

/** A folder exists for the caller only through the files in it that they may read. */
async function listFolder(scope: Scope, folder: string, page: Page): Promise<Listing<BrowseItem>> {
  const prefix = folder && `${folder}/`;
  const children = new Map<string, { name: string; origins: Origin[] }>();
  for (const { origin, path } of (await scope.list((path) => path.startsWith(prefix))).filter(isShown)) {
    const name = path.slice(prefix.length, path.indexOf('/', prefix.length) + 1 || undefined);
    const child = children.get(`${origin.source.id} ${name}`) ?? { name, origins: [] };
    if (!child.origins.some(({ classification }) => classification === origin.classification))
      child.origins.push(origin);
    children.set(`${origin.source.id} ${name}`, child);
  }
  const skipped = await scope.skipped((path) => path.startsWith(prefix));
  if (folder && children.size === 0) throw new KeystoneError('context.file.not_found');

  const entries = [...children.values()].map(({ name, origins }): Entry<BrowseItem> => {
    const origin = origins[0] as Origin;
    const isFolder = name.endsWith('/');
    return {
      item: { type: isFolder ? 'folder' : 'file', ...locate(origin, prefix + (isFolder ? name.slice(0, -1) : name)) },
      position: [origin.source.position, name],
      header: sourceHeader(origin.source, oneLine(prefix, NAME_LENGTH)),
      text: redact(oneLine(name, NAME_LENGTH), origin.source.dlp),
      // The record names the folder, and not each child.
      released: origins.map((one) => ({ origin: one, path: prefix || '/' })),
    };
  });
  const message = `Files in or below this folder that have no indexed text, such as binary ones, are not shown: ${skipped.length}.`;
  const notices = skipped.length > 0 ? [{ code: 'context.browse.skipped', message }] : [];
  return { ...pageOf(entries, page), noun: 'files and folders', notices };
}
