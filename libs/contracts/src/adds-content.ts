import type { RouteName } from './routes/index.ts';

/**
 * The routes that are refused while storage is full. Where a field is named, the route is refused only if that field is
 * given, so a classification can still be raised. A batch of documents is checked once it is known to add text.
 */
const ADDS_CONTENT: { readonly [Name in RouteName]?: true | string } = {
  createSource: true,
  createConnection: true,
  createDocument: true,
  uploadDocument: true,
  updateDocument: 'body',
  saveMemory: true,
  createHandoff: true,
  createPairSession: true,
  addPairNote: true,
  addPairRetrieval: true,
  putAgentFile: true,
  createShare: true,
  uploadShareFile: true,
  createItem: true,
  importItems: true,
  turnModelOn: true,
};

/** About how many bytes of content a request brings, or undefined if it is of a kind that brings none. */
export function contentBytes(route: RouteName, input: Record<string, unknown>): number | undefined {
  const rule = ADDS_CONTENT[route];
  if (rule === undefined || (rule !== true && input[rule] == null)) return undefined;
  const sizeOf = (value: unknown): number =>
    typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;
  return Object.values(input).reduce<number>((sum, value) => sum + sizeOf(value), 0);
}
