import { serveTasks } from '@keystone/runtime/threads';
import { readImport } from './read-import.ts';

const tasks = { readImport };
export type ImportTasks = typeof tasks;

export default serveTasks(tasks);
