import type { Input, LensScope } from '@keystone/contracts';
import { type FileFilter, fileFilter } from '@keystone/search';

/** Commas part them, except inside braces. */
const PATTERNS = /(?:\{[^{}]*\}|[^,])+/g;

type Asked = Pick<Input<'retrieve'>, 'path' | 'language'>;

/** All that narrows a search, as data that can be sent to a thread. */
export type Narrowing = Asked & { lens: LensScope | undefined };

/** The filter that a request's `path` and `language` make. Undefined when every file passes. */
export function pathFilter({ path, language }: Asked): FileFilter | undefined {
  return fileFilter(path?.match(PATTERNS) ?? [], language);
}

function lensFilter({ paths, languages }: LensScope): FileFilter {
  const byPath = fileFilter(paths);
  const byLanguage = languages.flatMap((language) => fileFilter([], language) ?? []);
  return (path) => (byPath?.(path) ?? true) && (byLanguage.length === 0 || byLanguage.some((passes) => passes(path)));
}

export function filterOf({ lens, ...asked }: Narrowing): FileFilter | undefined {
  const filters = [pathFilter(asked) ?? [], lens ? lensFilter(lens) : []].flat();
  return filters.length > 0 ? (path) => filters.every((passes) => passes(path)) : undefined;
}
