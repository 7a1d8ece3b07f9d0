import { TOTP } from 'otpauth';
import { eventually } from './eventually.ts';
import type { Person } from './people.ts';

const STEP_MS = 30_000;

/**
 * An authenticator app, which gives each code once. The server accepts the next step's code early, so only a third
 * code within a step has to wait.
 */
export function authenticatorApp(secret: string): () => Promise<string> {
  const totp = new TOTP({ secret });
  const now = (): number => Math.floor(Date.now() / STEP_MS);
  let last = 0;
  return async () => {
    const step = Math.max(last + 1, now());
    last = step;
    await eventually(() => step <= now() + 1);
    return totp.generate({ timestamp: step * STEP_MS });
  };
}

export interface Authenticator {
  id: string;
  secret: string;
  code(): Promise<string>;
  recovery_codes: string[];
}

/** Gives a person an authenticator app. Their own sign-in goes on. */
export async function addAuthenticator({ api }: Pick<Person, 'api'>): Promise<Authenticator> {
  const { secret, setup } = await api.startTotp();
  const code = authenticatorApp(secret);
  const { id, recovery_codes = [] } = await api.addTotp({ setup, code: await code() });
  return { id, secret, code, recovery_codes };
}
