import { isDeepStrictEqual } from 'node:util';
import { cell } from '../frame/index.ts';

/** The fields of `wanted` that are given, and differ from `found`. */
export function differing<Fields extends object>(
  wanted: Fields,
  found: Partial<Record<keyof Fields, unknown>>,
): Partial<Fields> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    value !== undefined && !isDeepStrictEqual(value, found[name as keyof Fields]);
  return Object.fromEntries(Object.entries(wanted).filter(differs)) as Partial<Fields>;
}

const shown = (value: unknown): string =>
  value === null || value === undefined ? 'none' : cell(JSON.stringify(value));

/** A line for each field, with what it was if there is a `found`. */
export function described(fields: object, found?: object): string[] {
  return Object.entries(fields).map(([name, value]) =>
    found ? `${name}: ${shown(found[name as keyof object])} → ${shown(value)}` : `${name}: ${shown(value)}`,
  );
}

/** The named fields of an object. */
export function only<From extends object, Name extends keyof From>(
  from: From,
  names: readonly Name[],
): Pick<From, Name> {
  return Object.fromEntries(names.map((name) => [name, from[name]])) as Pick<From, Name>;
}
