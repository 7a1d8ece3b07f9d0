// An archive's row has no foreign key: it outlives its organisation until the worker has removed the files.
export default `
create table evidence_archives (
  organisation_id text collate "C" primary key,
  size bigint not null default 0,
  error text
);

create table evidence_bundles (
  organisation_id text collate "C" not null references evidence_archives on delete cascade,
  first bigint not null,
  bytes bigint not null,
  hashes bytea not null,
  earliest timestamptz,
  latest timestamptz,
  types text[] not null,
  tags integer[] not null,
  keys bigint[] not null,
  primary key (organisation_id, first)
);
create index evidence_bundles_tags on evidence_bundles using gin (tags) with (gin_pending_list_limit = 256);
create index evidence_bundles_keys on evidence_bundles using gin (keys) with (gin_pending_list_limit = 256);
`;
