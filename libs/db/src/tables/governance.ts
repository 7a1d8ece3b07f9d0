import type { DlpRules, Features, GranteeType, Level, SpaceRole } from '@keystone/contracts';
import type { Encrypted } from '@keystone/runtime';
import type { Generated } from 'kysely';
import type { CreatedAt, Json } from './columns.ts';

export interface SpacesTable {
  id: string;
  organisation_id: string;
  level: Level;
  name: string;
  /** The person whose personal space this is. */
  owner_id: string | null;
  created_by: string | null;
  created_by_key: Generated<boolean>;
  /** Its creator was no administrator then. Confirming it does not change this. */
  made_by_member: Generated<boolean>;
  confirmed: Generated<boolean>;
  created_at: CreatedAt;
}

export interface GrantsTable {
  space_id: string;
  principal_id: string;
  principal_type: GranteeType;
  role: SpaceRole;
  /** `manual`, or the id of the code-host connection that mirrors it. Each origin manages only its own grants. */
  origin: Generated<string>;
  expires_at: Date | null;
  /** Whether the change feed has announced the grant's expiry. Access depends on `expires_at` alone. */
  lapsed: Generated<boolean>;
  created_at: CreatedAt;
}

/** It names no space. Those that hold the repository are found when it is read, so storing it reveals none. */
export interface GrantRequestsTable {
  id: string;
  organisation_id: string;
  user_id: string;
  /** As it was typed, without any credential. */
  repository: string;
  /** How the repository's key ends, from a slash on. With `whole_key`, that is all of it. */
  key_ending: string;
  whole_key: boolean;
  reason: string | null;
  /** An administrator declined it while no space held the repository. */
  dismissed: Generated<boolean>;
  created_at: CreatedAt;
  expires_at: Date;
}

export interface GovernanceTables {
  spaces: SpacesTable;
  /** The subject is a space or the organisation. The organisation's row also holds the key for fingerprints. */
  dlp_policies: {
    subject_id: string;
    organisation_id: string;
    space_id: string | null;
    rules: Json<DlpRules>;
    sealed_salt: Encrypted | null;
  };
  /** Where an allowed value was found, so that people can tell one fingerprint from another. */
  dlp_allowances: {
    subject_id: string;
    fingerprint: string;
    kind: string | null;
    source_id: string | null;
    /** It finds the file while that exists, and leaves no path behind once it is deleted. */
    path_hash: string | null;
    line: number | null;
    allowed_by: string | null;
    allowed_at: CreatedAt;
  };
  /** A field as it was before a rescan rewrote it. Services write it through `rescanKeepingOriginals`. */
  dlp_originals: {
    subject_id: string;
    field: string;
    organisation_id: string;
    space_id: string | null;
    document_id: string | null;
    work_record_id: string | null;
    item_id: string | null;
    sealed_value: Encrypted;
    /** Of a document: the findings whose values this holds. */
    fingerprints: string[];
    expires_at: Date;
  };
  /**
   * The operator's last good bundle. A process uses it at start-up if the bundle's source is invalid or unreachable.
   */
  policy_bundle: { singleton: Generated<boolean>; archive: Uint8Array };
  grants: GrantsTable;
  grant_requests: GrantRequestsTable;
  grant_request_decisions: { grant_request_id: string; space_id: string; decision: 'approved' | 'declined' };
  space_acceptances: { space_id: string; principal_id: string };
  collaboration_policies: {
    subject_id: string;
    organisation_id: string;
    user_id: string | null;
    group_id: string | null;
    features: Json<Partial<Features>>;
  };
}
