import type { LeftBehind } from '@keystone/contracts';
import { responsibleHasLeft, type Tables } from '@keystone/db';
import { pageOfRows } from '@keystone/http';
import type { Encrypted } from '@keystone/runtime';
import { type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import { findUser } from '../accounts.ts';
import type { Call, Handler } from '../context.ts';

type Kind = LeftBehind['kind'];
type Row = Omit<LeftBehind, 'advice'>;

const KINDS: Record<Kind, { noun: string; advice: string }> = {
  webhook: {
    noun: 'webhook',
    advice: 'It is paused once they have left. Check its URL and replace its secret before you resume it.',
  },
  checkpoint_webhook: {
    noun: 'checkpoint webhook',
    advice: "It goes on receiving the evidence log's checkpoints. Check that your organisation runs the receiver.",
  },
  service_account: {
    noun: 'service account',
    advice: 'It goes on working, and they may know its secret. Replace the secret, or delete the account.',
  },
  connection: {
    noun: 'connection',
    advice: 'It goes on syncing with the credential that they gave. If that is their own, an owner should replace it.',
  },
  space: { noun: 'space', advice: 'No other active person is its admin. Name one.' },
};

/**
 * The project spaces with no active person as admin, each with whoever was its admin or made it. An erased person's
 * grants are gone, so only the spaces that they made can be traced to them.
 */
function spacesLeft(organisationId: string, leaving: string | null): RawBuilder<unknown> {
  return sql`
    with projects as (select * from spaces where organisation_id = ${organisationId} and level = 'project'),
    admins as (
      select space_id, users.id, disabled from grants
      join projects on projects.id = space_id
      left join group_members on group_members.group_id = principal_id
      join users on users.id = coalesce(group_members.user_id, principal_id)
      where grants.role = 'admin'),
    former as (
      select space_id, id from admins
      union select id, created_by from projects
      where created_by is not null and not created_by_key
        and not exists (select from users where users.id = created_by and not disabled))
    select 'space', projects.id, name, former.id from projects join former on space_id = projects.id
    where projects.id not in (select space_id from admins where not disabled and id is distinct from ${leaving})`;
}

/** What everyone who has gone left behind or, with `user_id`, what that person leaves, whether or not they have gone. */
export function selectLeftBehind(
  { db, caller: { organisation_id } }: Call,
  user_id: string | undefined,
): SelectQueryBuilder<Tables & { things: Row }, 'things', Row> {
  const left = sql`organisation_id = ${organisation_id} and (${responsibleHasLeft} or responsible_id = ${user_id ?? null})`;
  const things = sql<Row>`(
    select distinct on (found.id) found.*, email as user_email from (
      select 'webhook' as kind, id, sealed_url as name, responsible_id as user_id from webhooks where ${left}
      union all select 'checkpoint_webhook', organisation_id, sealed_webhook_url, responsible_id from evidence_settings
        where sealed_webhook_url is not null and ${left}
      union all select 'service_account', id, name, responsible_id from service_accounts where ${left}
      union all select 'connection', id, url || '/' || namespace, responsible_id from connections where ${left}
      union all (${spacesLeft(organisation_id, user_id ?? null)})
    ) found left join users on users.id = user_id
    where ${user_id ? sql`user_id = ${user_id}` : sql`true`}
    order by found.id, email)`;
  return db.selectFrom(things.as('things')).selectAll();
}

/** A webhook is named by its origin, since the rest of its URL may hold a token. */
export function presentLeftBehind({ vault }: Call, row: Row): LeftBehind {
  const name = row.kind.endsWith('webhook') ? new URL(vault.decrypt(row.name as Encrypted)).origin : row.name;
  return { ...row, name, advice: KINDS[row.kind].advice };
}

export const listLeftBehind: Handler<'listLeftBehind'> = async (call, { user_id, ...paging }) => {
  if (user_id) await findUser(call.db, call.caller, user_id);
  const { allow: everything } = await call.api.decide({ action: 'org:admin' });
  const all = selectLeftBehind(call, user_id);
  const query = everything ? all : all.where('kind', '=', 'space');
  const page = await pageOfRows(query, paging, { by: ['user_id', 'kind', 'id'] }, (row) =>
    presentLeftBehind(call, row),
  );
  const warning = 'This lists only spaces. An administrator also sees webhooks, service accounts and connections.';
  return everything ? page : { ...page, warning };
};

/** Tells whoever has just disabled or demoted a person what that leaves behind. Demotion leaves their grants alone. */
export async function leavingWarning(call: Call, user_id: string, disabled: boolean): Promise<string | undefined> {
  const rows = await selectLeftBehind(call, user_id).execute();
  const counts = Object.entries(KINDS).flatMap(([kind, { noun }]) => {
    const count = kind === 'space' && !disabled ? 0 : rows.filter((row) => row.kind === kind).length;
    const state = { webhook: ' (now paused)', space: ' with no admin' }[kind] ?? '';
    return count > 0 ? `${count} ${noun}${count === 1 ? '' : 's'}${state}` : [];
  });
  if (counts.length === 0) return undefined;
  return `They leave behind ${new Intl.ListFormat('en-GB').format(counts)}. See \`keystone user left-behind\`.`;
}
