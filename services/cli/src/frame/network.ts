import { networkSettings, operatorFetch } from '@keystone/remotes';

/** How commands and the endpoint agent reach the server: through the proxy, if any, and trusting KEYSTONE_CA_FILE. */
export const serverFetch = operatorFetch(networkSettings(process.env));
