import host from './0001-host.ts';
import identity from './0002-identity.ts';
import governance from './0003-governance.ts';
import evidence from './0004-evidence.ts';
import indexer from './0005-indexer.ts';
import embeddings from './0006-embeddings.ts';
import keys from './0008-keys.ts';
import events from './0009-events.ts';
import devices from './0010-devices.ts';
import oauth from './0011-oauth.ts';
import contextAgent from './0020-context-agent.ts';
import scim from './0020-scim.ts';
import sso from './0021-sso.ts';
import localAccounts from './0022-local-accounts.ts';
import connections from './0030-connections.ts';
import work from './0030-work.ts';
import disclosureWords from './0040-disclosure-words.ts';
import dlpOriginals from './0041-dlp-originals.ts';
import erasedPlaces from './0042-erased-places.ts';
import revisions from './0045-revisions.ts';
import takingEffect from './0050-taking-effect.ts';
import snapshots from './0060-snapshots.ts';
import history from './0073-history.ts';
import embeddingModel from './0080-embedding-model.ts';
import encodings from './0085-encodings.ts';
import repositoryRoots from './0095-repository-roots.ts';
import scimOverrides from './0096-scim-overrides.ts';
import trustedEmails from './0097-trusted-emails.ts';
import documentReaders from './0100-document-readers.ts';
import connectionContent from './0110-connection-content.ts';
import connectors from './0111-connectors.ts';
import openRepositories from './0115-open-repositories.ts';
import usageCounts from './0120-usage-counts.ts';
import segmentsVersion from './0125-segments-version.ts';
import deletedSources from './0130-deleted-sources.ts';
import compactEvidence from './0140-compact-evidence.ts';
import evidenceArchive from './0141-evidence-archive.ts';
import membersSpaces from './0150-members-spaces.ts';
import grantRequests from './0151-grant-requests.ts';
import responsiblePeople from './0160-responsible-people.ts';
import secondFactors from './0161-second-factors.ts';

/** SQL by name, run in the order of the names. A released migration is never edited: add another. */
export const migrations: Readonly<Record<string, string>> = {
  '0001-host': host,
  '0002-identity': identity,
  '0003-governance': governance,
  '0120-usage-counts': usageCounts,
  '0004-evidence': evidence,
  '0140-compact-evidence': compactEvidence,
  '0141-evidence-archive': evidenceArchive,
  '0005-indexer': indexer,
  '0006-embeddings': embeddings,
  '0008-keys': keys,
  '0010-devices': devices,
  '0011-oauth': oauth,
  '0160-responsible-people': responsiblePeople,
  '0161-second-factors': secondFactors,
  '0009-events': events,
  '0020-scim': scim,
  '0021-sso': sso,
  '0022-local-accounts': localAccounts,
  '0030-connections': connections,
  '0150-members-spaces': membersSpaces,
  '0151-grant-requests': grantRequests,
  '0115-open-repositories': openRepositories,
  '0125-segments-version': segmentsVersion,
  '0020-context-agent': contextAgent,
  '0030-work': work,
  '0095-repository-roots': repositoryRoots,
  '0096-scim-overrides': scimOverrides,
  '0097-trusted-emails': trustedEmails,
  '0130-deleted-sources': deletedSources,
  '0060-snapshots': snapshots,
  '0073-history': history,
  '0050-taking-effect': takingEffect,
  '0045-revisions': revisions,
  '0080-embedding-model': embeddingModel,
  '0100-document-readers': documentReaders,
  '0085-encodings': encodings,
  '0040-disclosure-words': disclosureWords,
  '0041-dlp-originals': dlpOriginals,
  '0042-erased-places': erasedPlaces,
  '0110-connection-content': connectionContent,
  '0111-connectors': connectors,
};
