import type { Source } from '@keystone/contracts';
import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useMay } from '../../api/may.ts';
import { inPlainWords } from '../../ui/explain.ts';
import { Form } from '../../ui/form.tsx';
import type { FormValues } from '../../ui/form-values.ts';
import { Rows } from '../../ui/rows.tsx';
import { To } from '../../ui/values.tsx';
import { AddConnection } from '../code-hosts/add-connection.tsx';
import { AddressFields, addressOf } from '../sources/source-fields.tsx';
import { fileCounts, SourceLink, SyncStatus } from '../sources/sync-status.tsx';

/** The space takes the repository's name, and is deleted again if the source is refused. */
async function addInOwnSpace(form: FormValues): Promise<Source> {
  const address = addressOf(form);
  const name =
    address.url
      .split(/[/\\:]/)
      .findLast(Boolean)
      ?.replace(/\.git$/, '') || 'First project';
  const { id: space_id } = await api.createSpace({ name: name.slice(0, 200) });
  try {
    return await api.createSource({ space_id, ...address });
  } catch (error) {
    await api.deleteSpace({ space_id }).catch(() => undefined);
    throw error;
  }
}

export function FirstSource({ sources }: { sources: Source[] }): ReactNode {
  const owner = useMay('org:owner');
  const mayCreate = useMay('space:create');
  if (sources.length > 0) {
    return (
      <Rows
        label="Sources"
        items={sources}
        empty={null}
        columns={{
          Source: (source) => <SourceLink source={source} />,
          Status: (source) => <SyncStatus source={source} />,
          Result: (source) => (source.error ? inPlainWords(source.error) : fileCounts(source)),
        }}
      />
    );
  }
  if (!mayCreate)
    return (
      <Text>
        You can read no repository yet. <To path="/grant-requests">Ask for access</To> to one.
      </Text>
    );
  return (
    <>
      <Form submit={addInOwnSpace} submitLabel="Add and index" onDone={() => undefined}>
        <AddressFields />
      </Form>
      <Group gap="xs">
        <Text c="dimmed" flex="1 1 20rem">
          Or upload documents to <To path="/spaces">a space</To>, or <To path="/grant-requests">ask for access</To> to a
          repository.{owner && ' To take a whole GitHub, GitLab or Gitea organisation, connect its host.'}
        </Text>
        {owner && <AddConnection label="Connect a code host" button={{ variant: 'default' }} />}
      </Group>
    </>
  );
}
