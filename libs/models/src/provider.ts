import { type NetworkSettings, operatorFetch } from '@keystone/remotes';
import type { OpenAI } from 'openai';

export interface ProviderSettings {
  url: string | undefined;
  model: string | undefined;
  apiKey: string | undefined;
  apiVersion: string | undefined;
}

/**
 * Undefined when none is configured. There is no default address, and the client's own `OPENAI_*` variables are
 * overridden: content goes only where the operator has sent it by name.
 */
export async function openProvider(
  variables: 'KEYSTONE_EMBEDDING' | 'KEYSTONE_CHAT',
  { url, model, apiKey, apiVersion }: ProviderSettings,
  network: NetworkSettings,
): Promise<{ client: OpenAI; model: string } | undefined> {
  if (!url && !model) return undefined;
  if (!url || !model) throw new Error(`Set both ${variables}_URL and ${variables}_MODEL, or neither.`);
  if (apiVersion && !apiKey) throw new Error(`Azure needs a key. Set ${variables}_API_KEY.`);

  // Most deployments have no model, and should not pay to load the client.
  const { AzureOpenAI, OpenAI } = await import('openai');
  // The client's retries sleep beyond any signal, and its debug log holds the input.
  const options = {
    maxRetries: 0,
    logLevel: 'off',
    organization: null,
    project: null,
    adminAPIKey: null,
    fetch: operatorFetch(network),
  } as const;
  if (apiVersion)
    return { model, client: new AzureOpenAI({ ...options, baseURL: `${url}/openai`, apiKey, apiVersion }) };
  // The client insists on a key, so for a provider that has none the header is taken off again.
  const key = apiKey ? { apiKey } : { apiKey: 'none', defaultHeaders: { authorization: null } };
  return { model, client: new OpenAI({ ...options, ...key, baseURL: url }) };
}
