import { serveTasks } from '@keystone/runtime/threads';
import { buildSegment, buildSymbolIndex } from '@keystone/search';
import { pathOrder } from './grep/path-order.ts';
import { scanFiles } from './grep/scan-files.ts';
import { rankStored } from './rank-stored.ts';

const tasks = { rankStored, pathOrder, scanFiles, buildSymbolIndex, buildSegment };
export type FinderTasks = typeof tasks;

export default serveTasks(tasks);
