// Each machine is a network namespace with one link to the sandbox's own, which routes between them. The clients, the
// proxy and the code host are on that router.
import { writeFile } from 'node:fs/promises';
import { type Machine, THIS_MACHINE } from '@keystone/testkit';
import { inSandbox } from './sandbox.ts';
import { run } from './shell.ts';

export interface Host extends Machine {
  /** Of its namespace, and of the router's link to it. */
  name: string;
  /** All that it answers at. */
  addresses: string[];
}

export const ROUTER = inSandbox ? '10.0.0.1' : THIS_MACHINE.address;
let hosts = 1;

const ip = (commands: string[], ...flags: string[]): Promise<string> =>
  run(['ip', ...flags, '-batch', '-'], `${commands.join('\n')}\n`);

/** Outside a sandbox every host is this machine. */
export async function addHost(): Promise<Host> {
  if (!inSandbox) return { ...THIS_MACHINE, name: 'lo', addresses: [THIS_MACHINE.address] };
  const number = ++hosts;
  const [name, address] = [`host${number}`, `10.0.0.${number}`];
  await writeFile('/proc/sys/net/ipv4/ip_forward', '1');
  await ip([
    `netns add ${name}`,
    `link add name ${name} type veth peer name eth0 netns ${name}`,
    `address add ${ROUTER} peer ${address} dev ${name}`,
    `link set ${name} up`,
  ]);
  const inside = [
    'link set lo up',
    'link set eth0 up',
    `address add ${address} peer ${ROUTER} dev eth0`,
    `route add default via ${ROUTER}`,
  ];
  await ip(inside, '-netns', name);
  return { name, address, addresses: [address], enter: ['nsenter', `--net=/run/netns/${name}`] };
}

/** Connections that `from` had at the address are not closed: nothing more comes from them. */
export async function moveAddress(floating: string, to: Host, from?: Host): Promise<void> {
  if (from) {
    await ip([`address del ${floating}/32 dev lo`], '-netns', from.name);
    from.addresses = [from.address];
  }
  await ip([`address add ${floating}/32 dev lo`], '-netns', to.name);
  to.addresses = [to.address, floating];
  await ip([`route replace ${floating} via ${to.address}`]);
}

/** Has the router drop every packet between the two sides, and tell neither. Gives the way to heal that. */
export async function partition(one: Host[], other: Host[]): Promise<() => Promise<unknown>> {
  const oneWay = (from: Host[], to: Host[]): string[] =>
    from.flatMap(({ name }) => to.flatMap(({ addresses }) => addresses.map((at) => `iif ${name} to ${at} blackhole`)));
  const rules = [...new Set([...oneWay(one, other), ...oneWay(other, one)])];
  await ip(rules.map((rule) => `rule add priority 1 ${rule}`));
  return () => ip(rules.map((rule) => `rule del priority 1 ${rule}`));
}
