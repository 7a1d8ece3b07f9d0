/** Earlier sign-ins did not say how they were made. One counts as made with a password if its account has one. */
const proofs = ['sessions', 'oauth_grants'].map(
  (table) => `
alter table ${table} add proof text not null default 'password';
update ${table} set proof = 'sso' from users where users.id = user_id and password_hash is null;`,
);

export default `
create table second_factors (
  id text primary key,
  user_id text not null references users on delete cascade,
  kind text not null,
  name text not null,
  sealed_secret text,
  passkey jsonb,
  counter bigint not null,
  created_at timestamptz not null default now(),
  last_used_at timestamptz
);
create index second_factors_user on second_factors (user_id);

create table recovery_codes (
  user_id text not null references users on delete cascade,
  code_hash text not null,
  primary key (user_id, code_hash)
);

create table passkey_challenges (
  challenge text primary key,
  user_id text not null references users on delete cascade,
  expires_at timestamptz not null
);

create table second_factor_policies (
  organisation_id text primary key references organisations on delete cascade,
  required boolean not null,
  revision uuid not null default gen_random_uuid()
);
create trigger follow_revision after insert or update or delete on second_factor_policies for each row
  when (current_setting('keystone.revision', true) <> '') execute function follow_revision();
select revise_on('second_factor_policies', 'required');

alter table password_resets add removes_second_factors boolean not null default false;
${proofs.join('')}
`;
