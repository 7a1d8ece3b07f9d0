import { type Classification, canRead, type SpaceDecision } from '@keystone/contracts';
import { type ListTest, readerListTest } from '@keystone/db';
import type { Leaf, LeafPassage } from '@keystone/evidence/verify';
import type { Call } from '../context.ts';
import type { Text } from '../sealing/texts.ts';
import type { ReleasedFile } from './files.ts';

/** The present state of a record's subject, where that is a document or a source. */
export interface SubjectNow {
  classification: Classification;
  reader_list_id: string | null;
  /** The title of a document that has a key. */
  keyed_title: string | null;
}

/** The policy's decisions on what one caller may read of some records. */
export class Viewer {
  readonly #id: string;
  readonly #spaces: Map<string, SpaceDecision>;
  readonly #readsQueries: boolean;
  readonly #isOnList: ListTest;

  private constructor(id: string, spaces: SpaceDecision[], readsQueries: boolean, isOnList: ListTest) {
    this.#isOnList = isOnList;
    this.#id = id;
    this.#spaces = new Map(spaces.map((space) => [space.id, space]));
    this.#readsQueries = readsQueries;
  }

  static async of(
    { api, db, caller }: Call,
    places: { space_id?: string; reader_list_id?: string | null }[],
  ): Promise<Viewer> {
    const space_ids = [...new Set(places.flatMap(({ space_id }) => space_id ?? []))];
    const [{ spaces }, queries] = await Promise.all([
      api.decideSpaces({ space_ids }),
      api.decide({ action: 'audit:read_queries' }),
    ]);
    const isOnList = await readerListTest(
      db,
      spaces,
      places.map(({ reader_list_id }) => reader_list_id),
    );
    return new Viewer(caller.id, spaces, queries.allow, isOnList);
  }

  readsFile(
    released: Pick<LeafPassage, 'space_id' | 'classification'>,
    file?: Partial<Pick<ReleasedFile, 'hidden' | 'classified_now' | 'reader_list_id'>>,
  ): boolean {
    return (
      !file?.hidden &&
      this.#isOnList(file?.reader_list_id) &&
      this.#reads(released.space_id, [released.classification, ...(file?.classified_now ?? [])])
    );
  }

  /** A query reveals what its answer is about, so only its asker may read it without being able to read the answer. */
  readsQuery({ actor_id, space_id }: Leaf, readsPassages: boolean): boolean {
    return this.#readsQueries && (actor_id === this.#id || (readsPassages && this.#reads(space_id, ['team'])));
  }

  readsText(leaf: Leaf, { name, value }: Pick<Text, 'name' | 'value'>, now?: SubjectNow): boolean {
    const { space_id, classification } = leaf;
    // A personal space is made on first use, so the owner of an agent may have had none to record this in.
    if (space_id === undefined && leaf.type === 'disclosure') return leaf.owner_id === this.#id;
    if (space_id === undefined) return classification === undefined || leaf.actor_id === this.#id;
    if (name === 'name' && leaf.subject_id === space_id) return this.#spaces.has(space_id);
    if (leaf.type.startsWith('document.') && !(now && this.#isOnList(now.reader_list_id))) return false;
    // An admin can replace a hidden document and list themselves, so today's readers get only today's title.
    if (name === 'title' && now?.keyed_title && now.keyed_title !== value) return false;
    return this.#reads(space_id, [classification ?? 'team', now?.classification ?? 'public']);
  }

  #reads(spaceId: string | undefined, classifications: Classification[]): boolean {
    const space = this.#spaces.get(spaceId ?? '');
    return classifications.every((classification) => canRead(space, classification));
  }
}
