// Packets between two sets of hosts are dropped. The proxy still reaches every process.
import { replicasOf } from './deployment.ts';
import { type Fault, faultOf } from './fault.ts';
import { type Host, partition } from './network.ts';
import type { Rig } from './rig.ts';

export function networkFaults(rig: Rig): Fault[] {
  const { deployment } = rig;
  const { postgres, redis } = deployment;
  if (!postgres || !redis) return [];
  const everyone = deployment.servers.map(({ host }) => host);
  const one = (service: string): Host => replicasOf(deployment, service)[0].host;

  type Facts = Pick<Fault, 'meanwhile' | 'short' | 'long'>;
  function cut(what: string, facts: Facts, sides: () => [Host[], Host[]]): Fault {
    const name = `cut ${what}${facts.long ? ', past the time-outs' : ''}`;
    return faultOf(rig, { name, privileged: true, ...facts }, () => partition(...sides()));
  }
  const fromPeers = (label: string, host: Host, facts: Facts): Fault =>
    cut(`${label} from the other services`, facts, () => [[host], everyone.filter((other) => other !== host)]);
  const fromPostgres = (label: string, hosts: Host[], facts: Facts): Fault =>
    cut(`${label} from Postgres`, facts, () => [hosts, [postgres.primary.host]]);

  const [dark, serves] = [{ meanwhile: 'releases nothing' }, { meanwhile: 'serves' }] as const;
  return [
    fromPeers('governance', one('governance'), { ...dark, short: true }),
    fromPeers('identity', one('identity'), dark),
    fromPeers('one retrieval of two', one('retrieval'), serves),
    fromPeers('one retrieval of two', one('retrieval'), { ...serves, long: true }),
    fromPostgres('every service', everyone, { ...dark, short: true }),
    fromPostgres('every service', everyone, { ...dark, long: true }),
    fromPostgres('governance', [one('governance')], dark),
    fromPostgres('one retrieval of two', [one('retrieval')], serves),
    fromPostgres('one attribution-worker of two', [one('attribution-worker')], serves),
    fromPostgres('collaboration', [one('collaboration')], serves),
    cut('every service from Redis', serves, () => [everyone, [redis.host]]),
  ];
}
