import { serveTasks } from '@keystone/runtime/threads';
import { buildSegment, buildSymbolIndex } from '@keystone/search';
import { mergeWords } from './cache/merged-part.ts';
import { pathOrder } from './grep/path-order.ts';
import { scanFiles } from './grep/scan-files.ts';
import { rankStored } from './rank-stored.ts';

const tasks = { rankStored, pathOrder, scanFiles, buildSymbolIndex, buildSegment, mergeWords };
export type FinderTasks = typeof tasks;

export default serveTasks(tasks);
