export default `
alter table sources add segments_version text not null default '';

-- Retrieval remembers a source's list of live segments under this version, so no change to one may leave it as it was.
create function note_segments_changed() returns trigger language plpgsql as $$
declare
  -- The same throughout a transaction. A restored database gives out the same ids again, but not at the same times.
  this_change text := pg_current_xact_id() || '@' || extract(epoch from now());
begin
  update sources set segments_version = this_change
  where id = coalesce(new.source_id, old.source_id) and segments_version <> this_change;
  return null;
end $$;

create trigger segments_added after insert on segments
  for each row when (new.live) execute function note_segments_changed();
create trigger segments_changed after update on segments
  for each row when (old.live or new.live) execute function note_segments_changed();
create trigger segments_removed after delete on segments
  for each row when (old.live) execute function note_segments_changed();
`;
