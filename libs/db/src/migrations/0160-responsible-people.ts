const COLUMNS = {
  webhooks: 'id',
  service_accounts: 'id',
  connections: 'id',
  evidence_settings: 'organisation_id',
};
const TYPES = `('webhook.created', 'webhook.updated', 'service_account.created', 'service_account.rotated',
  'connection.created', 'connection.updated', 'evidence_settings.updated')`;

// There is no foreign key, because the id of an erased person is what shows that a thing was left behind.
const filled = Object.entries(COLUMNS).map(
  ([table, id]) => `
alter table ${table} add responsible_id text;
update ${table} set responsible_id = actor_id from last_actors where subject_id = ${table}.${id};`,
);

/** The evidence log says who made what exists already, or last gave it a credential or pointed it at another host. */
export default `
create temporary table last_actors as
select distinct on (facts->>'subject_id') facts->>'subject_id' as subject_id, facts->>'actor_id' as actor_id
from (
  select facts, host <> lag(host) over (partition by facts->>'subject_id' order by facts->>'time') as moved
  from (
    select leaf::jsonb as facts, (
      select value from evidence_texts
      where log = sealed.log and index = sealed.index and name = 'host') as host
    from evidence_records sealed
    where type in ${TYPES}
    union all select body::jsonb->'facts', body::jsonb->'erasable'->'host' from evidence_outbox
    where body::jsonb->'facts'->>'type' in ${TYPES}
  ) found
) records
where facts->>'actor_kind' = 'person' and case facts->>'type'
  when 'webhook.updated' then moved
  when 'connection.updated' then facts->'changed' ?| array['token', 'private_key']
  when 'evidence_settings.updated' then facts->>'webhook_origin' is not null
  else true end
order by facts->>'subject_id', facts->>'time' desc;
${filled.join('')}
drop table last_actors;
`;
