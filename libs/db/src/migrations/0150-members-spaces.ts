export default `
alter table spaces add column made_by_member boolean not null default false;
-- The creator's role at the time was not kept. Their present role stands in for it, or else the confirmation.
update spaces set made_by_member = coalesce(
  (select role in ('guest', 'member') from users where users.id = spaces.created_by), not confirmed)
where level = 'project' and created_by is not null and not created_by_key;
`;
