export { trustedAuthorities } from './authorities.ts';
export { codeHostApi, codeHostOAuth } from './code-host.ts';
export { downloadFetch, guardedFetch, operatorFetch, peerFetch } from './fetch.ts';
export { allowedAddresses, checkBeforeProxy, checkDestination, mayConnect } from './guard.ts';
export { type NetworkSettings, networkSettings, type OutboundSettings } from './network-settings.ts';
export { isClientError, refusesClient } from './oauth-client.ts';
export { parseRemote, type Remote } from './parse-remote.ts';
export { type ForwardProxy, parseProxy, proxyFault, proxyFor, proxyRefusal, unanswered } from './proxy.ts';
export { keyEnding, keyHasName, keyWithRoot, repositoryKey, writtenEnding } from './repository-key.ts';
