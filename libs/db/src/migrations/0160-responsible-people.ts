const COLUMNS = {
  webhooks: 'id',
  service_accounts: 'id',
  connections: 'id',
  evidence_settings: 'organisation_id',
};
const TYPES = `('webhook.created', 'service_account.created', 'service_account.rotated', 'connection.created',
  'connection.updated', 'evidence_settings.updated')`;

// There is no foreign key, because the id of an erased person is what shows that a thing was left behind.
const filled = Object.entries(COLUMNS).map(
  ([table, id]) => `
alter table ${table} add responsible_id text;
update ${table} set responsible_id = actor_id from last_actors where subject_id = ${table}.${id};`,
);

/** The evidence log says who made what exists already, or last gave it a credential. */
export default `
create temporary table last_actors as
select distinct on (facts->>'subject_id') facts->>'subject_id' as subject_id, facts->>'actor_id' as actor_id
from (
  select leaf::jsonb as facts from evidence_records
  where type in ${TYPES}
  union all select body::jsonb->'facts' from evidence_outbox where body::jsonb->'facts'->>'type' in ${TYPES}
) records
where facts->>'actor_kind' = 'person' and case facts->>'type'
  when 'connection.updated' then facts->'changed' ?| array['token', 'private_key']
  when 'evidence_settings.updated' then facts->>'webhook_origin' is not null
  else true end
order by facts->>'subject_id', facts->>'time' desc;
${filled.join('')}
drop table last_actors;
`;
