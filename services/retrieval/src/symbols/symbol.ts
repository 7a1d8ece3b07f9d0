import type { Input, SymbolItem } from '@keystone/contracts';
import type { Redacted } from '@keystone/dlp';
import { containerName, fitOf, fullName, languageOf, qualifiedName, roleOf, type SymbolKind } from '@keystone/search';
import { sourceHeader } from '../answer/passage.ts';
import { oneLine } from '../answer/user-text.ts';
import type { RetrievalCall } from '../call.ts';
import { exploring } from '../exploring/frame.ts';
import { comparePositions, type Entry, type Listing, locate, type Page, type Position } from '../exploring/listing.ts';
import { pathFilter } from '../filters.ts';
import { clip } from '../grep/scan-files.ts';
import { present, type Scope, type ScopeFile } from '../scope/scope.ts';
import { type FileOccurrence, findOccurrences } from './find-occurrences.ts';
import { symbolNotices } from './notices.ts';

/** The first step of a position. What people usually mean by a name comes before its namesakes, and uses come last. */
const Group = { mainDefinition: 0, otherDefinition: 1, reference: 2 };
const MINOR_KINDS: readonly SymbolKind[] = ['field', 'prototype', 'namespace', 'constructor'];
const LINE_LENGTH = { most: 400, least: 40 };
const CONTAINER_LENGTH = 200;
/** Each file on a page is loaded for the text of its lines, and its path and a line take at least this many tokens. */
const MIN_TOKENS_PER_FILE = 10;

/** An item, before its line has been read. */
interface Place extends Pick<SymbolItem, 'line' | 'end_line' | 'role' | 'kind'> {
  readonly holder: FileOccurrence;
  readonly position: Position;
  readonly container: string | undefined;
}

export const symbol = exploring('symbol', { query: ({ name }) => name, find });

async function find(
  scope: Scope,
  request: Input<'symbol'>,
  page: Page,
  call: RetrievalCall,
): Promise<Listing<SymbolItem>> {
  const filter = pathFilter(request);
  const { name, qualifiers } = qualifiedName(request.name);
  const lookUp = (spelling: string) => findOccurrences(call, scope, spelling, filter);
  const plain = await lookUp(name);
  // A `$` is part of a name only in JavaScript, and a namespace may be declared with its dots.
  const noSigil = /^\$\w/.test(name) ? (await lookUp(name.slice(1))).found.filter(({ file }) => !isScript(file)) : [];
  // Ruby's `save!` is a name of its own, while Rust's `log!` calls the macro `log`.
  const noBang = /\w!$/.test(name) ? (await lookUp(name.slice(0, -1))).found.filter(({ file }) => isRust(file)) : [];
  const dotted = qualifiers.length > 0 && request.name !== name ? (await lookUp(request.name)).found : [];
  const holders = plain.found.concat(noSigil, noBang);

  const definitions = definitionsIn(holders, qualifiers).concat(definitionsIn(dotted, []));
  const uses = holders.reduce((sum, { occurrence }) => sum + occurrence.uses, 0);
  const isAhead = ({ position }: Place): boolean => !page.after || comparePositions(position, page.after) > 0;
  const ahead = definitions
    .filter(isAhead)
    .sort((a, b) => comparePositions(a.position, b.position))
    .concat(request.references ? referencesIn(holders, page) : []);
  const shown = mostThatMightFit(ahead, page);

  const listed = definitions.map(({ holder }) => holder);
  const namesakes = definitions.length === 0 ? definitionsIn(holders, []).length : 0;
  const outcome = { definitions: definitions.length, namesakes, uses, unparsed: plain.unparsed };
  const answering = request.references || definitions.length === 0 ? listed.concat(holders) : listed;
  return {
    entries: await entriesOf(scope, shown, name),
    more: shown.length < ahead.length,
    total: definitions.length + (request.references ? uses : 0),
    exact: plain.unparsed === 0,
    noun: request.references ? 'definitions and uses' : 'definitions',
    notices: await symbolNotices(scope, { ...outcome, references: request.references, answering, filter }),
    filter,
  };
}

function isScript({ path }: ScopeFile): boolean {
  return languageOf(path) === 'javascript' || languageOf(path) === 'typescript';
}

function isRust({ path }: ScopeFile): boolean {
  return languageOf(path) === 'rust';
}

function positionOf(group: number, { origin, path }: ScopeFile, ...place: number[]): Position {
  return [group, origin.source.position, path, ...place];
}

/** Those that fit the qualifiers best. */
function definitionsIn(holders: readonly FileOccurrence[], qualifiers: readonly string[]): Place[] {
  const found = holders.flatMap((holder) => {
    const { file, index, occurrence } = holder;
    const declarations = occurrence.declares ? index.declarations(occurrence.file) : [];
    const location = { repository: file.origin.source.name, path: file.path };
    return declarations.flatMap((declaration, number) => {
      const { name, kind, line, endLine } = declaration;
      if (name !== occurrence.name || kind === 'impl') return [];
      const isMain = roleOf(file.path) === 'source' && !MINOR_KINDS.includes(kind);
      const position = positionOf(isMain ? Group.mainDefinition : Group.otherDefinition, file, line, number);
      const container = containerName(declarations, declaration);
      const place: Place = { holder, position, line, end_line: endLine, role: 'definition', kind, container };
      return { place, fit: fitOf(qualifiers, location, declarations, declaration) };
    });
  });
  const best = found.reduce((most, { fit }) => Math.max(most, fit), 1);
  return found.filter(({ fit }) => fit === best).map(({ place }) => place);
}

/** The uses from the cursor's file on, in order. A common name has millions, so this stops once it has over a page. */
function referencesIn(holders: readonly FileOccurrence[], { after, limit }: Page): Place[] {
  const files = holders
    .map((holder) => ({ holder, start: positionOf(Group.reference, holder.file) }))
    .filter(({ holder, start }) => holder.occurrence.uses > 0 && comparePositions(start, after?.slice(0, 3) ?? []) >= 0)
    .sort((a, b) => comparePositions(a.start, b.start));
  const places: Place[] = [];
  for (const { holder, start } of files) {
    const declarations = holder.index.declarations(holder.occurrence.file);
    for (const { line, container: place } of holder.occurrence.references()) {
      const position = [...start, line];
      if (after && comparePositions(position, after) <= 0) continue;
      const container = fullName(declarations, place);
      places.push({ holder, position, line, end_line: line, role: 'reference', kind: 'identifier', container });
      if (places.length > limit) return places;
    }
  }
  return places;
}

function mostThatMightFit(places: readonly Place[], { limit, budget }: Page): Place[] {
  const holders = new Set<FileOccurrence>();
  const maxFiles = Math.ceil(budget / MIN_TOKENS_PER_FILE);
  return places.slice(0, limit).filter(({ holder }) => holders.add(holder).size <= maxFiles);
}

async function entriesOf(scope: Scope, places: readonly Place[], name: string): Promise<Entry<SymbolItem>[]> {
  const files = [...new Set(places.map(({ holder }) => holder.file))];
  const texts = present(await scope.texts(files));
  const linesOf = new Map(files.map((file, index) => [file, texts[index]?.split('\n')]));
  return places.map((place) => {
    const line = linesOf.get(place.holder.file)?.[place.line - 1] ?? '';
    return entryOf(place, line.trim(), name, LINE_LENGTH.most);
  });
}

/** `12-48 method in Billing: refund(id) {` for a definition, and `60 in Billing.cancel: refund(id);` for a use. */
function entryOf(place: Place, whole: string, name: string, length: number): Entry<SymbolItem> {
  const { holder, position, line, end_line, role, kind, container } = place;
  const { origin, path } = holder.file;
  const { text } = clip(whole, whole.indexOf(name), length);
  const label = [
    end_line > line ? `${line}-${end_line}` : line,
    role === 'definition' ? kind : [],
    container === undefined ? [] : `in ${oneLine(container, CONTAINER_LENGTH)}`,
  ];
  return {
    item: { ...locate(origin, path), line, end_line, role, kind, container: container ?? null, text },
    position,
    header: sourceHeader(origin.source, role === 'definition' ? undefined : '(uses)'),
    heading: path,
    text: `${label.flat().join(' ')}: ${text}` as Redacted,
    released: [{ origin, path, startLine: line }],
    shorter: () => (length < 2 * LINE_LENGTH.least ? undefined : entryOf(place, whole, name, length >> 1)),
  };
}
