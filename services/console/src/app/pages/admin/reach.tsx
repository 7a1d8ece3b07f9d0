import type { SpaceReader } from '@keystone/contracts';
import type { ReactNode } from 'react';
import { useSession } from '../../api/session.tsx';
import { PagedTable } from '../../ui/paged-table.tsx';
import { inWords, Muted, Tag, To } from '../../ui/values.tsx';

type Reach = Pick<SpaceReader, 'role' | 'ceiling' | 'retrieval_ceiling' | 'reasons' | 'grants'>;

export function Grants({ grants }: Pick<Reach, 'grants'>): ReactNode {
  const { administrator } = useSession();
  return grants.map(({ role, origin, group, organisation }) => (
    <div key={`${group?.id} ${organisation} ${origin}`}>
      {inWords(role)},{' '}
      {group ? (
        <>through {administrator ? <To path={`/groups/${group.id}`}>{group.name}</To> : group.name}</>
      ) : organisation ? (
        'as a member of the organisation'
      ) : (
        'granted to them'
      )}
      {origin !== 'manual' && <Muted> (from the code host)</Muted>}
    </div>
  ));
}

const COLUMNS = {
  Role: ({ role }: Reach) => role && <Tag>{role}</Tag>,
  'Reads up to': ({ ceiling }: Reach) => ceiling && <Tag>{ceiling}</Tag>,
  'Retrieves up to': ({ retrieval_ceiling }: Reach) => retrieval_ceiling && <Tag>{retrieval_ceiling}</Tag>,
  Why: ({ grants, reasons }: Reach) => (grants.length > 0 ? <Grants grants={grants} /> : inWords(reasons.join('; '))),
};

export function ReadableSpaces({ user_id }: { user_id: string }): ReactNode {
  return (
    <PagedTable
      label="Readable spaces"
      route="listReadableSpaces"
      input={{ user_id }}
      empty="They can read no shared space."
      columns={{ Space: ({ space_id, name }) => <To path={`/spaces/${space_id}`}>{name}</To>, ...COLUMNS }}
    />
  );
}

export function SpaceReaders({ space_id, document_id }: { space_id: string; document_id?: string }): ReactNode {
  const { administrator } = useSession();
  return (
    <PagedTable
      label="Readers"
      route="listSpaceReaders"
      input={{ space_id, document_id }}
      empty={`Nobody can read this ${document_id ? 'document' : 'space'}.`}
      columns={{
        Name: ({ principal_id, name, email }) =>
          email && administrator ? <To path={`/people/${principal_id}`}>{name}</To> : name,
        Email: ({ email }) => email ?? <Muted>Service account</Muted>,
        ...COLUMNS,
        ...(document_id && { Listed: ({ listed = '' }: SpaceReader) => inWords(listed) }),
      }}
    />
  );
}
