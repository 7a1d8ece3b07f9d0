import { type Api, type CallOptions, createApi, httpTransport } from '@keystone/client';
import {
  type Caller,
  contentBytes,
  KeystoneError,
  parseInput,
  Raw,
  type Route,
  type RouteName,
  routeNames,
  routes,
  type ServiceName,
} from '@keystone/contracts';
import { requireAccess } from './access.ts';
import { ASSERTION_HEADER, type AssertionSigner } from './assertion.ts';
import { withEtags } from './etags.ts';
import { onPeer, type Peers } from './peers.ts';
import type { Call, Context, Service } from './service.ts';
import { inSpan, type Tracer } from './tracer.ts';
import { BACKGROUND, inTurns, Turns } from './turns.ts';

export interface DispatchOptions extends CallOptions {
  /** Reads the request's credential again. */
  identify?(): Promise<Caller>;
}

type BoundHandler = (caller: Caller, input: Record<string, unknown>, options: DispatchOptions) => Promise<unknown>;

/** Public routes do real work, such as parsing a document, so they get longer than a decision does. */
const PUBLIC_ROUTE_TIMEOUT_FACTOR = 6;

const turnOwnerOf = ({ kind, id }: Caller): string | undefined => (kind === 'system' ? undefined : id);

/** A download is made after its handler has returned. An event stream is not paced, since it mostly waits. */
function paced({ inTurn }: Call, output: Raw): Raw {
  const { contentType, body } = output;
  return typeof body === 'string' || contentType === 'text/event-stream'
    ? output
    : { ...output, body: inTurns(inTurn, body) };
}

/** Runs a route as a caller: by a function call when its service is in this process, else over HTTP. */
export class Dispatcher {
  readonly turns = new Turns();
  readonly #handlers = new Map<RouteName, BoundHandler>();
  readonly #peers: Peers;
  readonly #signer: AssertionSigner;
  readonly #timeoutMs: number;
  readonly #tracer: Tracer | undefined;

  constructor(peers: Peers, signer: AssertionSigner, timeoutMs: number, tracer?: Tracer) {
    this.#peers = peers;
    this.#signer = signer;
    this.#timeoutMs = timeoutMs;
    this.#tracer = tracer;
  }

  add(name: ServiceName, service: Service<never, never>, context: Context): void {
    const shared = { ...context, ...(service.own as object | undefined) };
    for (const routeName of routeNames.filter((routeName) => routes[routeName].service === name)) {
      const route: Route = routes[routeName];
      const handler = service.handlers[routeName] as ((call: Call, input: unknown) => Promise<unknown>) | undefined;
      if (!handler) throw new Error(`${name} has no handler for ${routeName}`);
      const run = withEtags(routeName, handler);
      this.#handlers.set(routeName, async (caller, given, options) => {
        const call = await this.#admit(route, shared, caller, options);
        const input = parseInput(route.input, given, route.invalid);
        const bytes = contentBytes(routeName, given);
        if (bytes !== undefined) context.storage.requireRoom('content', bytes);
        const output = await run(call, input, options);
        return route.output === Raw ? paced(call, output as Raw) : output;
      });
    }
  }

  async #admit(route: Route, shared: Context, caller: Caller, options: DispatchOptions): Promise<Call> {
    const api = this.apiAs(caller);
    requireAccess(route.access, caller);
    if (route.action) await api.authorise({ action: route.action });
    if (route.feature && !(await api.getFeatures())[route.feature]) {
      throw new KeystoneError('feature.disabled', `The feature ${route.feature} is off.`);
    }
    const { identify, signal } = options;
    const renew = identify && (async (): Promise<Call> => this.#admit(route, shared, await identify(), options));
    const turnOwner = turnOwnerOf(caller);
    const inTurn: Call['inTurn'] = (step) => this.turns.run(turnOwner ?? BACKGROUND, step);
    // A spread would give each call a shape of its own in V8, which slows all who read it.
    return Object.assign({}, shared, { caller, api, signal, renew, turnOwner, inTurn });
  }

  apiAs(caller: Caller): Api {
    return createApi((name, input, options) => this.call(name, caller, input, options));
  }

  call(name: RouteName, caller: Caller, input: Record<string, unknown>, options: DispatchOptions): Promise<unknown> {
    const run = (as: Caller): Promise<unknown> => this.#run(name, as, input, options);
    const traced = (): Promise<unknown> =>
      this.#tracer && caller.traceparent ? inSpan(this.#tracer, name, caller, run) : run(caller);
    const owner = turnOwnerOf(caller);
    return owner === undefined ? traced() : this.turns.during(owner, traced);
  }

  #run(name: RouteName, caller: Caller, input: Record<string, unknown>, options: DispatchOptions): Promise<unknown> {
    const local = this.#handlers.get(name);
    if (local) return local(caller, input, options);

    const route: Route & { service: ServiceName } = routes[name];
    const timeoutMs = this.#timeoutMs * (route.access === 'internal' && !route.slow ? 1 : PUBLIC_ROUTE_TIMEOUT_FACTOR);
    const signal = options.signal ?? (route.output === Raw ? undefined : AbortSignal.timeout(timeoutMs));
    const headers = { [ASSERTION_HEADER]: this.#signer.sign({ caller, route: name }) };
    return onPeer(
      this.#peers,
      route.service,
      (url, lost) =>
        httpTransport({ url, headers, fetch: this.#peers.fetch })(name, input, {
          ...options,
          signal: signal ? AbortSignal.any([signal, lost]) : lost,
        }),
      options.signal,
    );
  }
}
