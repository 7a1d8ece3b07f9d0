import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { Page, SubPages } from '../../ui/page.tsx';
import { NoGrants } from '../code-hosts/no-grant.tsx';
import { SourceList } from './source-list.tsx';
import { SourcePage } from './source-page.tsx';

export default function Sources(): ReactNode {
  const list = (
    <Page title="Sources" about="The repositories and folders of every space that you may read.">
      <NoGrants />
      <SourceList mayAdd />
    </Page>
  );
  return (
    <SubPages>
      <Route index element={list} />
      <Route path=":source_id" element={<SourcePage />} />
    </SubPages>
  );
}
