import { z } from 'zod';

/** Other programs read these too. A value that Keystone cannot use fails only the connections that it applies to. */
function proxyVariable(variable: string, description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().meta({ variable, eitherCase: true, description });
}

export const networkSettings = {
  httpsProxy: proxyVariable(
    'HTTPS_PROXY',
    'The [proxy](proxies.md) for https addresses, as `http://user:password@host:port`',
  ),
  httpProxy: proxyVariable('HTTP_PROXY', 'The proxy for plain http addresses'),
  noProxy: proxyVariable('NO_PROXY', 'Hosts that are reached without the proxy, separated by commas'),
};
