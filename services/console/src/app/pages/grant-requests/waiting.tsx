import { Badge, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';

const MOST_COUNTED = 99;

/** How many requests wait for this person's decision, if any do. */
export function WaitingRequests(): ReactNode {
  const { data } = useApi('listGrantRequests', { limit: MOST_COUNTED });
  if (!data?.items.length) return null;
  return (
    <Badge color="blue" ml="auto">
      {data.items.length}
      {data.next_cursor && '+'}
      <VisuallyHidden> waiting</VisuallyHidden>
    </Badge>
  );
}
