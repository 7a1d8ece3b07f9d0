import type { Caller } from '@keystone/contracts';
import { SESSION_COOKIE } from '@keystone/http';
import { sessionIdentity, startSession } from '../sessions.ts';
import { readCookie, setCookie, type Visit } from './visit.ts';

/** Signs this browser in as a person who has just proved who they are, by `method`. */
export async function signInBrowser(
  visit: Visit,
  user: { id: string; organisation_id: string },
  method: string,
  secondFactor?: string,
): Promise<void> {
  const { access_token, expires_in } = await startSession(
    visit.db,
    { ...visit.caller, client: 'browser' },
    user,
    method,
    secondFactor,
  );
  setCookie(visit, SESSION_COOKIE, access_token, expires_in);
}

/** The person whom this browser is signed in as, read afresh. */
export async function signedInCaller(visit: Visit): Promise<Caller | undefined> {
  const token = readCookie(visit, SESSION_COOKIE);
  const identity = token && (await sessionIdentity(visit.db, token));
  return identity ? { ...visit.caller, ...identity } : undefined;
}

const HERE = 'http://keystone.invalid';
const SIGNED_IN = '/sign-in/done';

/** Where to go after signing in: the given path if it stays on this origin, as a browser would read it. */
export function returnPath(given: string | undefined): string {
  if (!given?.startsWith('/') || !URL.canParse(given, HERE)) return SIGNED_IN;
  const { origin, pathname, search, hash } = new URL(given, HERE);
  return origin === HERE && !pathname.startsWith('//') ? pathname + search + hash : SIGNED_IN;
}

export function signInPath(returnTo: string): string {
  return `/sign-in?${new URLSearchParams({ return_to: returnTo })}`;
}
