// Records that are already sealed keep their leaf as text, so this cannot change what a checkpoint covers.
// The pending list of a GIN index is kept short, because every search reads all of it.
export default `
alter table evidence_logs
  add number integer generated always as identity unique,
  add queries_before bigint not null default 0;

create table evidence_terms (
  number integer generated always as identity primary key,
  log integer not null references evidence_logs (number) on delete cascade,
  term text collate "C" not null
);
insert into evidence_terms (log, term)
select number, term from (
  select organisation_id, unnest(tags) as term from evidence_records
  union select organisation_id, unnest(owners) collate "C" from evidence_texts) used
join evidence_logs using (organisation_id)
where term is not null;
create index evidence_terms_term on evidence_terms using hash (term);
analyze evidence_terms;

alter table evidence_records rename to former_records;
alter table evidence_texts rename to former_texts;
alter index evidence_records_pkey rename to former_records_pkey;
alter index evidence_texts_pkey rename to former_texts_pkey;

create table evidence_records (
  index bigint not null,
  time timestamptz not null,
  log integer not null references evidence_logs (number) on delete cascade,
  id text collate "C" not null,
  type text collate "C" not null,
  attribution_id text collate "C",
  tags integer[] not null,
  hashes bytea not null,
  packed bytea,
  leaf text,
  primary key (log, index)
);
alter table evidence_records alter packed set storage external, alter hashes set storage external;
insert into evidence_records (index, time, log, id, type, attribution_id, tags, hashes, leaf)
select index, time, l.number, id, type, case when type = 'context_attribution_link' then attribution_id end,
  array(select number from evidence_terms where term = any(r.tags) and log = l.number), hashes, leaf
from former_records r join evidence_logs l using (organisation_id)
order by l.number, index;

create table evidence_texts (
  index bigint not null,
  time timestamptz not null,
  log integer not null references evidence_logs (number) on delete cascade,
  name text collate "C" not null,
  value jsonb not null,
  salt bytea not null,
  owners integer[] not null,
  primary key (log, index, name)
);
insert into evidence_texts (index, time, log, name, value, salt, owners)
select index, coalesce(time, 'epoch'), l.number, name, value,
  case when salt ~ '^[0-9a-f]{32}$' then decode(salt, 'hex') else '' end,
  array(select number from evidence_terms where term = any(t.owners) and log = l.number)
from former_texts t left join former_records using (organisation_id, index) join evidence_logs l using (organisation_id)
order by l.number, index;

drop table former_records, former_texts;

create index evidence_records_id on evidence_records using hash (id);
create index evidence_records_time on evidence_records (log, time);
create index evidence_records_type on evidence_records (log, type, index) where type <> 'context_attribution';
create index evidence_records_links on evidence_records using hash (attribution_id) where type = 'context_attribution_link';
create index evidence_records_tags on evidence_records using gin (tags) with (gin_pending_list_limit = 256);
create index evidence_texts_owners on evidence_texts using gin (owners) with (gin_pending_list_limit = 256);
analyze evidence_records, evidence_texts;
`;
