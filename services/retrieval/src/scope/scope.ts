import {
  type Classification,
  type DocumentKind,
  KeystoneError,
  type LensScope,
  type OpenShare,
  type SpaceDecision,
} from '@keystone/contracts';
import { type DlpPolicy, policyVersion, type Redacted } from '@keystone/dlp';
import { type FileFilter, FileMask, type Segment, type SegmentEntry } from '@keystone/search';
import type { SegmentCache } from '../cache/segment-cache.ts';
import type { TextCache } from '../cache/text-cache.ts';
import type { FileText } from '../file-text.ts';
import type { IndexedFile } from '../work/share-cache.ts';
import type { Selection } from './select-spaces.ts';
import type { SourceRow } from './sources.ts';
import { type WordIndex, wordIndexes } from './word-indexes.ts';

/** A repository at one ref, a folder, a space's documents or a share, as one request may read it. */
export interface ScopeSource extends Pick<SourceRow, 'id' | 'repo_key' | 'repo_url' | 'commit' | 'index_version'> {
  readonly kind: SourceRow['kind'] | 'share';
  /** Its `repo_key`. A server's own paths are not for readers, so a source with no remote has the name of its space. */
  readonly name: string;
  /** Whether `name`, passed as `repo_url`, selects this source and no other. */
  readonly selectedByName: boolean;
  /** Its place in a cursor. This holds no id, so that equal content is paged alike in every deployment. */
  readonly position: string;
  readonly space: Pick<SpaceDecision, 'id' | 'name' | 'level'>;
  /** Undefined for the default ref. */
  readonly ref: string | undefined;
  /** The policy in force today, which may be stricter than the one that its text was stored under. */
  readonly dlp: DlpPolicy;
  /** The classifications that the caller reaches in it. */
  readonly reach: readonly Classification[];
  /** A share has none. `outdated` means that it has segments of another format, which wait to be rebuilt. */
  readonly sync?: Pick<SourceRow, 'status' | 'synced' | 'stale' | 'hidden' | 'lapsed'> & {
    outdated: boolean;
    empty: boolean;
  };
}

/** Where some text is from. */
export interface Origin {
  readonly source: ScopeSource;
  readonly classification: Classification;
  /** The kind of all its documents. Undefined for `docs`, and for files. */
  readonly kind?: DocumentKind | undefined;
}

export interface ScopeSegment extends Origin {
  readonly id: string;
  /** Undefined when all its files are visible. */
  readonly visible: FileMask | undefined;
  /** Its text was scanned under another DLP policy than today's, so only `Scope.texts` may be matched or counted. */
  readonly stale: boolean;
  /** A shared file is in no stored segment. It is indexed alone, in memory. */
  readonly shared?: IndexedFile;
}

export type ScopeIndex = WordIndex<ScopeSegment>;

/** A visible file, which may have been skipped. */
export interface ListedFile extends SegmentEntry {
  readonly origin: ScopeSegment;
  /** Its number in every part of its segment. */
  readonly number: number;
}

/** A visible file that has text. */
export interface ScopeFile extends ListedFile {
  readonly contentId: string;
}

/** The shared work that bears on one request. */
export interface SharedWork {
  readonly lens: LensScope | undefined;
  readonly shares: readonly OpenShare[];
  /** Where someone else holds a claim, whether or not the caller may know of it. */
  readonly claimedSpaceIds: string[];
  readonly hidesMemories: boolean;
}

declare const decided: unique symbol;

export interface ScopeContents {
  readonly selection: Selection;
  /** In an order that depends on nothing hidden, since it breaks ties in the ranking. */
  readonly sources: readonly ScopeSource[];
  /** In the order of their sources. */
  readonly segments: readonly ScopeSegment[];
  readonly work: SharedWork;
  /** The organisation's policy, and those of the spaces in the scope that differ from it. */
  readonly dlp: readonly DlpPolicy[];
  /** The policy bundle that decided. */
  readonly revision: string;
}

/** Only `readScope` makes this, and only from governance's decisions. */
export type Decided = ScopeContents & { readonly [decided]: true };

type Caches = { readonly segments: SegmentCache; readonly texts: TextCache };
/** With a segment and the file's number in it, the text can come from the disk cache. */
type WantedText = { readonly origin: Origin | ScopeSegment; readonly contentId: string; readonly number?: number };

/** These hold nothing, or someone chose to leave them out, so no answer reports them as missing. */
const LEFT_OUT: readonly SegmentEntry['reason'][] = ['empty', 'ignored', 'excluded', 'not_included'];

const hasText = (file: ListedFile): file is ScopeFile => file.contentId !== null;

export function isUnreadable({ contentId, reason }: SegmentEntry): boolean {
  return contentId === null && !LEFT_OUT.includes(reason);
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** All that one request may read, and the only way to read it. Lists come in the order that they were asked for in. */
export class Scope implements ScopeContents {
  readonly selection: Selection;
  readonly sources: readonly ScopeSource[];
  readonly segments: readonly ScopeSegment[];
  readonly work: SharedWork;
  readonly dlp: readonly DlpPolicy[];
  readonly revision: string;
  readonly #caches: Caches;

  constructor(caches: Caches, contents: Decided) {
    this.selection = contents.selection;
    this.sources = contents.sources;
    this.segments = contents.segments;
    this.work = contents.work;
    this.dlp = contents.dlp;
    this.revision = contents.revision;
    this.#caches = caches;
  }

  /** A scope with fewer files: of each segment all, none, or those in a mask. It cannot add any. */
  narrowed(keep: (segment: ScopeSegment) => FileMask | boolean): Scope {
    const segments = this.segments.flatMap((segment) => {
      const [kept, { visible }] = [keep(segment), segment];
      if (typeof kept === 'boolean') return kept ? segment : [];
      const mask = visible ? FileMask.of(kept.bytes.length, (file) => kept.has(file) && visible.has(file)) : kept;
      return mask.bytes.includes(1) ? { ...segment, visible: mask } : [];
    });
    const { selection, sources, work, dlp, revision } = this;
    const contents: ScopeContents = { selection, sources, segments, work, dlp, revision };
    return new Scope(this.#caches, contents as Decided);
  }

  /** The indexes that ranking reads. */
  async words(): Promise<(ScopeIndex & { readonly segment: Segment })[]> {
    const { segments } = this.#caches;
    const indexes = wordIndexes(this.segments, segments.merges);
    const unmerged = indexes.flatMap(({ merge, origin }) => (merge ? [] : origin));
    const opened = await load(
      unmerged,
      (ids) => segments.get(ids),
      ({ segment }) => segment,
    );
    let next = 0;
    const all = present(indexes.map(({ merge }) => merge?.segment ?? opened[next++]));
    return all.map((segment, place) => ({ ...(indexes[place] as ScopeIndex), segment }));
  }

  /** The files of those indexes on the local disk, for a worker thread. */
  async wordPaths(indexes: readonly ScopeIndex[]): Promise<string[]> {
    const unmerged = await this.partPaths(
      indexes.flatMap(({ merge, origin }) => (merge ? [] : origin)),
      'words',
    );
    let next = 0;
    return present(indexes.map(({ merge }) => merge?.path ?? unmerged[next++]));
  }

  /** Every file of each segment by its number, hidden ones too: the caller must apply `visible`. */
  async entries(segments: readonly ScopeSegment[]): Promise<(readonly SegmentEntry[])[]> {
    const ofShared = ({ path, contentId }: IndexedFile): readonly SegmentEntry[] => [{ path, contentId, reason: null }];
    return present(await load(segments, (ids) => this.#caches.segments.files(ids), ofShared));
  }

  /** Undefined where a segment lacks the part. */
  part(segments: readonly ScopeSegment[], name: string): Promise<(Uint8Array | undefined)[]> {
    return load(segments, (ids) => this.#caches.segments.part(ids, name));
  }

  /** As `part`, but as files on the local disk, for a worker thread. */
  partPaths(segments: readonly ScopeSegment[], name: string): Promise<(string | undefined)[]> {
    return load(segments, (ids) => this.#caches.segments.paths(ids, name));
  }

  /** The visible files that have text, by source and then by path. */
  async files(filter?: FileFilter, segments = this.segments): Promise<ScopeFile[]> {
    return (await this.list(filter, segments))
      .filter(hasText)
      .sort((a, b) => compareText(a.origin.source.position, b.origin.source.position) || compareText(a.path, b.path));
  }

  async file(source: ScopeSource, path: string): Promise<ScopeFile | undefined> {
    const segments = this.segments.filter((segment) => segment.source === source);
    return (await this.files((other) => other === path, segments))[0];
  }

  /** The visible files whose text could not be indexed, such as binary ones. */
  async skipped(filter?: FileFilter): Promise<ListedFile[]> {
    return this.list(filter, this.segments, isUnreadable);
  }

  /** The visible files, with or without text, in no particular order. */
  async list(
    filter?: FileFilter,
    segments = this.segments,
    wanted?: (entry: SegmentEntry) => boolean,
  ): Promise<ListedFile[]> {
    const entries = await this.entries(segments);
    const listed: ListedFile[] = [];
    for (const [index, origin] of segments.entries()) {
      entries[index]?.forEach((entry, number) => {
        const { path, contentId, reason } = entry;
        if (wanted?.(entry) === false || origin.visible?.has(number) === false || filter?.(path) === false) return;
        listed.push({ origin, number, path, contentId, reason });
      });
    }
    return listed;
  }

  /** Texts under today's DLP policy, line for line. Undefined stands for a file that is withheld or was just deleted. */
  async texts(files: readonly WantedText[]): Promise<(Redacted | undefined)[]> {
    const stored = await this.storedTexts(files);
    return files.map(({ origin }, index) => stored[index]?.under(origin.source.dlp));
  }

  /** Texts as they were stored, which an index's offsets refer to. They are not yet fit to release. */
  async storedTexts(files: readonly WantedText[]): Promise<(FileText | undefined)[]> {
    const indexed = files.filter(({ origin }) => origin.source.kind !== 'share');
    const loaded = await this.#caches.texts.get(
      indexed.map(({ origin, contentId, number }) => {
        const isCurrent = number !== undefined && 'id' in origin && !origin.stale;
        const at = isCurrent
          ? { segmentId: origin.id, number, dlpVersion: policyVersion(origin.source.dlp) }
          : undefined;
        return { source: origin.source, contentId, at };
      }),
    );
    let next = 0;
    return files.map(({ origin, contentId }) =>
      origin.source.kind === 'share'
        ? this.segments.find(({ source, shared }) => source === origin.source && shared?.contentId === contentId)
            ?.shared?.file
        : loaded[next++],
    );
  }
}

/** Loads the stored segments in one batch, and takes what the shared ones hold from memory. */
async function load<Value>(
  segments: readonly ScopeSegment[],
  ofStored: (ids: string[]) => Promise<(Value | undefined)[]>,
  ofShared?: (file: IndexedFile) => Value,
): Promise<(Value | undefined)[]> {
  const loaded = await ofStored(segments.filter(({ shared }) => !shared).map(({ id }) => id));
  let next = 0;
  return segments.map(({ shared }) => (shared ? ofShared?.(shared) : loaded[next++]));
}

/** An answer from the remaining segments would be incomplete without saying so. */
export function present<Value>(loaded: (Value | undefined)[]): Value[] {
  if (loaded.includes(undefined)) throw new KeystoneError('context.index.changed');
  return loaded as Value[];
}
