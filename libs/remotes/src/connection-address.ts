import { type CodeHostKind, KeystoneError, SITE_CONTENT } from '@keystone/contracts';

const CLOUDS: Partial<Record<CodeHostKind, string>> = { github: 'github.com', gitlab: 'gitlab.com' };

/**
 * Normalises a host's address, since account links are stored under it. People paste it with or without a scheme or API
 * path.
 */
export function hostUrl(kind: CodeHostKind, typed?: string): string {
  const given = typed || CLOUDS[kind];
  if (!given) throw new KeystoneError('request.invalid', "url: give the host's web address.");
  const url = URL.parse(given.includes('://') ? given : `https://${given}`);
  if (!url || !['https:', 'http:'].includes(url.protocol) || url.username || url.password || url.search)
    throw new KeystoneError(
      'request.invalid',
      "url: expected the host's web address, such as https://git.example.com.",
    );
  const cloud = /^(?:www\.|api\.)?(git(?:hub|lab)\.com)$/.exec(url.host)?.[1];
  if (cloud) return `https://${cloud}`;
  // Confluence and Jira share an Atlassian Cloud site and its accounts, so one link serves both.
  if (kind === 'github' || url.hostname.endsWith('.atlassian.net')) return url.origin;
  // The others can be installed below a path.
  const path = url.pathname
    .split('/')
    .filter(Boolean)
    .map((part) => `/${part}`)
    .join('');
  return url.origin + path.replace(/\/api\/v[14]$/, '');
}

/** A name, or the address of the organisation's or group's page. */
export function namespaceName({ kind, url }: { kind: CodeHostKind; url: string }, given = ''): string {
  if (SITE_CONTENT[kind]) {
    if (!given || given === kind) return kind;
    throw new KeystoneError('request.invalid', 'namespace: leave it out, and choose spaces or projects with include.');
  }
  const path = given.toLowerCase().startsWith(`${url.toLowerCase()}/`) ? given.slice(url.length) : given;
  const parts = path.split('/').filter(Boolean);
  if (parts.length > 0 && parts.every((part) => /^\w[\w.-]*$/.test(part))) return parts.join('/');
  throw new KeystoneError(
    'request.invalid',
    'namespace: expected a name such as acme, or a path such as acme/platform.',
  );
}
