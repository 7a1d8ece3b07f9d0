export default `
create table grant_requests (
  id text primary key,
  organisation_id text not null references organisations on delete cascade,
  user_id text not null references users on delete cascade,
  repository text not null,
  key_ending text not null,
  whole_key boolean not null,
  reason text,
  dismissed boolean not null default false,
  created_at timestamptz not null default now(),
  expires_at timestamptz not null,
  unique (user_id, key_ending)
);
create index grant_requests_organisation on grant_requests (organisation_id);

create table grant_request_decisions (
  grant_request_id text not null references grant_requests on delete cascade,
  space_id text not null references spaces on delete cascade,
  decision text not null,
  primary key (grant_request_id, space_id)
);
create index grant_request_decisions_space on grant_request_decisions (space_id);
`;
