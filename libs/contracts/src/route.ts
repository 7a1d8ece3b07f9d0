import type { z } from 'zod';
import type { Credential } from './caller.ts';
import type { ErrorCode } from './errors/index.ts';
import type { Feature } from './model.ts';

export const SERVICE_NAMES = [
  'identity',
  'governance',
  'attribution-worker',
  'indexer',
  'retrieval',
  'context-agent',
  'collaboration',
  'mcp-gateway',
  'console',
] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

/**
 * Which credentials a route accepts. What the caller may then do is the policy's decision.
 *
 * - `open` reads no credential, and `none` in a list makes one optional.
 * - `internal` accepts only another service, which calls on behalf of its own caller.
 * - `key` accepts an API key on the route itself. `key_via_tool` accepts one only through a tool of `POST /api/mcp`.
 */
export type Access = 'open' | 'internal' | readonly (Credential | 'none' | 'key_via_tool')[];

/** Only a person's own sign-in. Routes that create credentials require it. */
export const SIGN_IN: Access = ['session'];
export const FIRST_PARTY: Access = ['session', 'service'];
/** Also reached by the tools of `POST /api/mcp`. A key is never accepted on the route itself. */
export const FIRST_PARTY_OR_KEY: Access = ['session', 'service', 'key_via_tool'];
/** The context routes, which third-party clients reach too. */
export const CONTEXT: Access = ['session', 'service', 'oauth'];
/** Also reached by `search_content` of `POST /api/mcp`. */
export const CONTEXT_OR_KEY: Access = ['session', 'service', 'oauth', 'key_via_tool'];
/** `POST /api/mcp`. */
export const KEY_ONLY: Access = ['key'];
/** The stream of evidence records and the sources' health, for which a SIEM or a monitor needs a credential that lasts. */
export const FIRST_PARTY_OR_MONITOR: Access = ['session', 'service', 'key'];

/** Whether the route itself accepts an API key over HTTP. */
export function admitsKey(access: Access): boolean {
  return typeof access !== 'string' && access.includes('key');
}

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** A parameter is named for what it identifies (`:space_id`), so that table tests can fill it in. */
  path: string;
  summary: string;
  access: Access;
  /** An action on the organisation that the policy must allow before the handler runs. */
  action?: string;
  /** A feature that the caller's collaboration policy must allow before the handler runs. */
  feature?: Feature;
  /** Path parameters and the rest: the query of a GET or DELETE, else the JSON body. */
  input: z.ZodObject;
  output: z.ZodType;
  /** Defaults to 200, or to 204 for `NoContent`. */
  status?: number;
  /** The body is passed as bytes in the field `content`, and the other fields come from the query. */
  upload?: true;
  /** Its JSON body may be as large as an upload. */
  bulk?: true;
  /** Marks an internal route that does real work, and so gets a public route's longer timeout. */
  slow?: true;
  /** Input fields that come from a request header, by field. */
  headers?: Readonly<Record<string, string>>;
  /** A browser that calls it with its cookie is told to forget the cookie. */
  endsSignIn?: true;
  /** The error for an invalid field, where it is not `request.invalid`. */
  invalid?: Readonly<Record<string, ErrorCode>>;
}

export type Served<Routes> = { [Name in keyof Routes]: Routes[Name] & { service: ServiceName } };

export function defineRoutes<Routes extends Record<string, Route>>(
  service: ServiceName,
  routes: Routes,
): Served<Routes> {
  return Object.fromEntries(
    Object.entries(routes).map(([name, route]) => [name, { ...route, service }]),
  ) as Served<Routes>;
}

/** Whether the fields that are not in the path travel as a JSON body rather than in the query. */
export function hasJsonBody(route: Route): boolean {
  return route.method !== 'GET' && route.method !== 'DELETE' && !route.upload;
}

export function pathParameters(route: Route): string[] {
  return Array.from(route.path.matchAll(/:(\w+)/g), (match) => match[1] as string);
}
