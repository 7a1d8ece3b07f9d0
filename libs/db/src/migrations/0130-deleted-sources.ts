export default `
-- A source's row goes at once, by whichever cascade, and nothing reaches its content but through that row. The content
-- of a large one waits here for the indexer, which purges it in steps. Whoever adds content holds the source's row.
create table deleted_sources (
  source_id text primary key,
  deleted_at timestamptz not null default now()
);
alter table segments drop constraint segments_source_id_fkey;
alter table contents drop constraint contents_source_id_fkey;
alter table documents drop constraint documents_source_id_fkey;

-- One transaction purges up to a megabyte of text by itself, over all the sources that it deletes.
create function purge_or_defer_source() returns trigger language plpgsql as $$
declare
  spent bigint := coalesce(nullif(current_setting('keystone.purged_bytes', true), ''), '0')::bigint
    + (select coalesce(sum(greatest(weight, 8192)), 0) from (select weight from segments where source_id = old.id limit 129) few)
    + (select coalesce(sum(greatest(size, 4096)), 0) from (
        select pg_column_size(body) as size from documents where source_id = old.id limit 257) few);
begin
  if spent > 1048576 then
    insert into deleted_sources values (old.id);
  else
    perform set_config('keystone.purged_bytes', spent::text, true);
    delete from segments where source_id = old.id;
    delete from contents where source_id = old.id;
    delete from documents where source_id = old.id;
  end if;
  return null;
end $$;
create trigger sources_purged after delete on sources for each row execute function purge_or_defer_source();
`;
