import { execFileSync } from 'node:child_process';
import { parseRemote } from '@keystone/remotes';
import { freePort, gitRepo, selfSigned, startForwardProxy, withoutRealServices } from '@keystone/testkit';
import t from 'tap';
import { listRemote } from './fetch.ts';

t.test("git names the proxy's faults, and never shows its password", { skip: withoutRealServices }, async (t) => {
  const tls = await selfSigned(t, 'git.outside.test');
  const proxy = await startForwardProxy(t, { names: ['git.outside.test'] });
  const repos = [await gitRepo(t, { 'a.md': 'a' }), await gitRepo(t, { 'a.md': 'a' }, { tls })];
  for (const { url, server } of repos) {
    const remote = parseRemote(url.replace('127.0.0.1', 'git.outside.test'));
    const list = (through: string) => {
      const network = { httpProxy: through, httpsProxy: through, caFile: tls.file };
      const settings = { ...network, allowedHosts: ['git.outside.test'], gitTimeoutSeconds: 90 };
      return listRemote({ settings, remote, ref: null, signal: new AbortController().signal }).then(
        (refs) => refs[0].fullName,
        ({ code, message }) => `${code} ${message}`,
      );
    };
    let commandLines = '';
    server.intercept = () => {
      commandLines = execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8', maxBuffer: Infinity });
    };
    t.equal(await list(proxy.url.replace('keystone:', '%6Beystone:')), 'refs/heads/main');
    t.ok(commandLines.includes(remote.url) && !commandLines.includes(proxy.password));

    const faults = [
      [proxy.url.replace(/\/\/.*@/, '//'), /wants a user name and password.*\(407\)/],
      [proxy.url.replace(/\d+$/, `${await freePort()}`), /no connection was made through the proxy in HTTPS?_PROXY/],
      [proxy.url.replace('http', 'socks5'), /HTTPS?_PROXY is not of the form/],
    ];
    for (const [through, cause] of faults) {
      const said = await list(through);
      t.match(said, /^source.unreachable git.outside.test was not reached: /);
      t.match(said, cause);
      t.notMatch(said, proxy.password);
    }
  }
});
