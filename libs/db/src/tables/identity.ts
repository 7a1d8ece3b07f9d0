import type { OrganisationRole } from '@keystone/contracts';
import type { Generated } from 'kysely';
import type { CreatedAt } from './columns.ts';

export interface UsersTable {
  id: string;
  organisation_id: string;
  /** Trimmed and in lower case. */
  email: string;
  name: string;
  role: OrganisationRole;
  password_hash: string | null;
  operator: Generated<boolean>;
  disabled: Generated<boolean>;
  created_at: CreatedAt;
}

/** How a sign-in was made: with a password alone, with a password and a second factor, or by single sign-on. */
export type SignInProof = 'password' | 'second_factor' | 'sso';

export interface IdentityTables {
  organisations: { id: string; name: string; created_at: CreatedAt };
  users: UsersTable;
  groups: { id: string; organisation_id: string; name: string; created_at: CreatedAt };
  group_members: { group_id: string; user_id: string };
  service_accounts: {
    id: string;
    organisation_id: string;
    name: string;
    secret_hash: string;
    /** The administrator who was last shown its secret, or took it over. */
    responsible_id: string | null;
    created_at: CreatedAt;
    last_used_at: Date | null;
  };
  sessions: {
    id: string;
    user_id: string;
    token_hash: string;
    client: string | null;
    proof: SignInProof;
    created_at: CreatedAt;
    expires_at: Date;
  };
}
