// The counts for the last year's records are worked out here. The sealer adds those of each later record.
export default `
-- This begins the upgrade from 0.1.0, which runs beside that release's processes and may be long. Postgres would end it
-- in a deadlock if it asked for a table late, so it takes them all now, and gives way until it can have them together.
do $$
declare
  usual text := current_setting('lock_timeout');
begin
  perform set_config('lock_timeout', '200ms', true);
  loop
    begin
      lock table organisations, users in share row exclusive mode;
      lock table sessions, oauth_grants, password_resets, service_accounts, spaces, connections, sources, segments,
        contents, documents, webhooks, evidence_logs, evidence_settings, evidence_records, evidence_texts;
      exit;
    exception when lock_not_available or deadlock_detected then
      perform pg_sleep(0.3);
    end;
  end loop;
  perform set_config('lock_timeout', usual, true);
end $$;

create table usage_counts (
  organisation_id text collate "C" not null references evidence_logs on delete cascade,
  dimension text collate "C" not null,
  day date not null,
  key text collate "C" not null,
  retrievals bigint not null default 0,
  empty bigint not null default 0,
  linked bigint not null default 0,
  tokens bigint not null default 0,
  redactions bigint not null default 0,
  denials bigint not null default 0,
  primary key (organisation_id, dimension, day, key)
) with (fillfactor = 70);

with recent as materialized (
  select organisation_id, type, client, latency_ms, tokens_used, redactions, leaf::jsonb as facts,
    (time at time zone 'UTC')::date as day, date_trunc('week', time at time zone 'UTC')::date as week,
    (linked_id is not null)::int as linked
  -- A join, since an \`in\` here would read all the links again for each record once they outgrow work_mem.
  from evidence_records left join (
    select distinct attribution_id from evidence_records where type = 'context_attribution_link'
  ) links (linked_id) on linked_id = id
  where type in ('context_attribution', 'denial') and time > now() - interval '372 days')
insert into usage_counts
select organisation_id, dimension, counted.day, key,
  count(*) filter (where type <> 'denial'),
  count(*) filter (where coalesce((facts ->> 'items')::int, jsonb_array_length(facts -> 'passages')) = 0),
  coalesce(sum(linked) filter (where dimension = 'all'), 0),
  coalesce(sum(tokens_used), 0), coalesce(sum(redactions), 0),
  count(*) filter (where type = 'denial')
from recent, lateral (
  select 'all', day, ''
  union select 'client', day, coalesce(left(client, 200), '')
  union select 'tool', day, facts ->> 'kind'
  union select 'latency', day, round(latency_ms)::bigint::text
  union select 'person', week, facts ->> 'actor_id' where facts ->> 'actor_kind' = 'person'
  union select 'source', week, passage ->> 'source_id' from jsonb_array_elements(facts -> 'passages') passage
) counted (dimension, day, key)
where key is not null and (type <> 'denial' or dimension = 'all')
group by 1, 2, 3, 4;
`;
