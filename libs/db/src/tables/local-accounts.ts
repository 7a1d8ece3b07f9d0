import type { OrganisationRole, SecondFactor } from '@keystone/contracts';
import type { Encrypted } from '@keystone/runtime';
import type { AuthenticatorTransportFuture } from '@simplewebauthn/server';
import type { ColumnType, Generated, Insertable } from 'kysely';
import type { CreatedAt } from './columns.ts';

export interface InvitationsTable {
  id: string;
  organisation_id: string;
  inviter_id: string;
  email: string;
  role: OrganisationRole;
  token_hash: string;
  created_at: CreatedAt;
  expires_at: Date;
}

export interface StoredPasskey {
  id: string;
  public_key: string;
  transports?: AuthenticatorTransportFuture[] | undefined;
  /** The host name that it was made under, which is the only one where it works. */
  host: string;
}

export interface SecondFactorsTable {
  id: string;
  user_id: string;
  kind: SecondFactor['kind'];
  name: string;
  /** Of an authenticator app. */
  sealed_secret: Encrypted | null;
  passkey: ColumnType<StoredPasskey | null, string | undefined, never>;
  /** The time step of the app's last code, or the passkey's count of signatures. */
  counter: number;
  created_at: CreatedAt;
  last_used_at: Date | null;
}
export type NewSecondFactor = Omit<Insertable<SecondFactorsTable>, 'user_id'>;

/** Identity writes these. */
export interface LocalAccountTables {
  invitations: InvitationsTable;
  /** A link holds only while the account still has the `email` that it was made for. */
  password_resets: {
    token_hash: string;
    user_id: string;
    email: string;
    expires_at: Date;
    removes_second_factors: Generated<boolean>;
  };
  second_factors: SecondFactorsTable;
  recovery_codes: { user_id: string; code_hash: string };
  passkey_challenges: { challenge: string; user_id: string; expires_at: Date };
  second_factor_policies: { organisation_id: string; required: boolean };
}
