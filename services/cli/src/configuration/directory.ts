import { type Api, allItems } from '@keystone/client';
import type { Group, Output } from '@keystone/contracts';
import { folded } from '../frame/candidates.ts';
import type { BySubject } from './schema.ts';
import { named, type Thing } from './thing.ts';

export const NOUNS = { groups: 'group', people: 'person', service_accounts: 'service account' } as const;
export type Kind = keyof typeof NOUNS;

/** The most that a page holds. */
export const limit = 1000;

interface Entry extends Thing {
  kind: Kind;
  name: string;
}

/** Whom a file can name: the organisation, its groups, its people by email, and its service accounts. */
export class Directory {
  readonly me: Output<'getMe'>;
  readonly groups: Group[];
  readonly organisation: Thing;
  readonly #byName = new Map<string, Entry[]>();
  readonly #byId = new Map<string, Entry>();

  private constructor(me: Output<'getMe'>, groups: Group[]) {
    this.me = me;
    this.groups = groups;
    this.organisation = { id: me.organisation_id, label: 'the organisation' };
  }

  static async load(api: Api): Promise<Directory> {
    // Only administrators may list these, so anyone else is refused before a plan is made from the little that they see.
    const accounts = await allItems((cursor) => api.listServiceAccounts({ limit, cursor }));
    const [me, groups, people] = await Promise.all([
      api.getMe(),
      allItems((cursor) => api.listGroups({ limit, cursor })),
      allItems((cursor) => api.listUsers({ limit, cursor })),
    ]);
    const directory = new Directory(me, groups);
    for (const { id, name } of groups) directory.add('groups', name, id);
    for (const { id, email } of people) directory.add('people', email, id);
    for (const { id, name } of accounts) directory.add('service_accounts', name, id);
    return directory;
  }

  add(kind: Kind, name: string, id?: string): Thing {
    const entry = { kind, name, id, label: named(NOUNS[kind], name) };
    this.#byName.set(`${kind} ${folded(name)}`, [...this.named(kind, name), entry]);
    if (id) this.#byId.set(id, entry);
    return entry;
  }

  /** Those that have this name, in any letter case, or this id. */
  named(kind: Kind, name: string): Entry[] {
    const byId = this.#byId.get(name);
    return byId?.kind === kind ? [byId] : (this.#byName.get(`${kind} ${folded(name)}`) ?? []);
  }

  label(id: string): string {
    return id === this.organisation.id ? this.organisation.label : (this.#byId.get(id)?.label ?? id);
  }

  /** Values by id, as a file writes them. */
  bySubject<Value>(values: Iterable<[id: string, value: Value]>): BySubject<Value> {
    const written: BySubject<Value> = {};
    for (const [id, value] of values) {
      const entry = this.#byId.get(id);
      if (id === this.organisation.id) written.organisation = value;
      if (!entry) continue;
      const key = this.named(entry.kind, entry.name).length > 1 ? id : entry.name;
      written[entry.kind] ??= Object.create(null);
      Object.assign(written[entry.kind] as object, { [key]: value });
    }
    return written;
  }
}
