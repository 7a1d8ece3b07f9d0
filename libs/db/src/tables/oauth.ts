import type { Encrypted } from '@keystone/runtime';
import type { CreatedAt } from './columns.ts';
import type { SignInProof } from './identity.ts';

/** Identity's. JSON from clients is kept as text, since `jsonb` refuses an escaped NUL. */
export interface OAuthTables {
  oauth_signing_key: { sealed_key: Encrypted };
  /** Clients that registered themselves. They belong to no organisation. */
  oauth_clients: { id: string; metadata: string; secret_hash: string | null; expires_at: Date };
  /** An organisation with no row lets any client connect. */
  oauth_client_policies: { organisation_id: string; allowed: string[] };
  /** A grant is one consent. Deleting it ends its codes and tokens. */
  oauth_grants: {
    id: string;
    user_id: string;
    client_id: string;
    client_name: string;
    /** Null for the device flow. */
    redirect_uri: string | null;
    audience: string;
    /** Of the sign-in that approved it. */
    proof: SignInProof;
    created_at: CreatedAt;
    renewed_at: Date | null;
    expires_at: Date;
  };
  /** Tokens, codes and requests that await a person, each under the hash of its value. */
  oauth_records: {
    id_hash: string;
    model: string;
    payload: string;
    grant_id: string | null;
    service_account_id: string | null;
    audience: string | null;
    user_code_hash: string | null;
    consumed_at: Date | null;
    expires_at: Date;
  };
}
