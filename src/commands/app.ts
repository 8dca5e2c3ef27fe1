import { Cluster } from '../cluster/cluster.ts';
import { Client } from '../connection/client.ts';
import type { ConnectOptions } from '../connection/connect-options.ts';
import { connect, type Connection } from '../connection/connect.ts';
import { NoKubeconfig } from '../connection/kubeconfig/select.ts';
import type { JobEvent } from '../events/events.ts';
import { Console } from '../output/console.ts';
import { onIgnoredError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import type { Host } from '../support/host.ts';
import { shellQuote } from '../support/text.ts';
import type { GlobalFlags } from './global-flags.ts';

/** A command that reads once is easy to repeat, so it does not wait through a long outage. */
const DEFAULT_RECONNECT_TIMEOUT_MS = 30_000;
/** These select the cluster and the user, and are safe to print. */
const CLUSTER_FLAGS = ['kubeconfig', 'context', 'cluster', 'user', 'server', 'as'] as const;

export type Connected = Omit<Connection, 'transport'> & { cluster: Cluster };

type EventHandler = (event: JobEvent) => void;
type WithTerminal = ConnectOptions['withTerminal'];

/** What every command runs with: the host, the console and, on demand, the cluster. */
export class App {
  readonly host: Host;
  readonly console: Console;
  readonly version: string;
  readonly #flags: GlobalFlags;
  readonly #trace: ((line: string) => void) | undefined;
  readonly #stopTracing: (() => void) | undefined;
  #client: Client | undefined;
  #onEvent: EventHandler = (event) => {
    if (event.type === 'error') this.console.error(event.message);
    if (event.type === 'notice' || event.type === 'contact') this.console.say(event.message);
  };
  #withTerminal: WithTerminal = (use) => use();

  constructor(host: Host, flags: GlobalFlags, version: string) {
    this.host = host;
    this.#flags = flags;
    this.version = version;
    this.console = new Console(host, flags, clusterArgsOf(flags));
    this.#trace = flags.verbose ? (line) => this.console.sayEvenIfQuiet(line, this.console.colors.dim) : undefined;
    this.#stopTracing = this.#trace && onIgnoredError(this.#trace);
  }

  get signal(): AbortSignal {
    return this.host.signal;
  }

  /** Reports what is not about one Job: a warning, an error, or contact lost or regained. */
  report(event: JobEvent): void {
    this.#onEvent(event);
  }

  reportError(message: string): void {
    this.report({ type: 'error', job: null, message });
  }

  /** Sends what `report` receives to `handler` instead of the console. Returns a function that undoes this. */
  redirectEvents(handler: EventHandler): () => void {
    const previous = this.#onEvent;
    this.#onEvent = handler;
    return () => void (this.#onEvent = previous);
  }

  /** Makes credential plugins get the terminal through `withTerminal`. Returns a function that undoes this. */
  redirectTerminal(withTerminal: WithTerminal): () => void {
    const previous = this.#withTerminal;
    this.#withTerminal = withTerminal;
    return () => void (this.#withTerminal = previous);
  }

  /** Reads the kubeconfig. No request is sent yet. */
  async connect({
    reconnectTimeoutMs = DEFAULT_RECONNECT_TIMEOUT_MS,
    stdinTaken = false,
    isFollowing = false,
  } = {}): Promise<Connected> {
    const warn = (message: string): void => this.report({ type: 'notice', job: null, message: `warning: ${message}` });
    const { transport, ...connection } = await connect(this.#flags, {
      host: this.host,
      trace: this.#trace,
      withTerminal: (use) => this.#withTerminal(use),
      stdinTaken,
      userAgent: `kubectl-kjob/${this.version}`,
      warn,
    });
    if (!/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(connection.namespace)) {
      throw new UserError(`"${connection.namespace}" is not a valid namespace`, {
        nextStep: 'Use only lower-case letters, digits and -.',
      });
    }
    this.#client = new Client(transport, {
      server: connection.server,
      requestTimeoutMs: connection.requestTimeoutMs,
      reconnectTimeoutMs,
      clock: this.host.clock,
      warn,
      onContactChange: (change) => this.report({ type: 'contact', ...change }),
    });
    return { ...connection, cluster: new Cluster(this.#client, { isFollowing }) };
  }

  /** For work that may never need the cluster: a missing kubeconfig is an error only at the first request. */
  async connectIfPossible(options: { stdinTaken: boolean }): Promise<Connected> {
    try {
      return await this.connect(options);
    } catch (error) {
      if (!(error instanceof NoKubeconfig)) throw error;
      const { namespace } = this.#flags;
      const unconfigured = { server: '', context: undefined, user: undefined, requestTimeoutMs: undefined };
      const client = new Client(
        { send: () => Promise.reject(error), async dialAhead() {}, close() {} },
        { ...unconfigured, reconnectTimeoutMs: 0, clock: this.host.clock, warn() {}, onContactChange() {} },
      );
      return {
        ...unconfigured,
        namespace: namespace || 'default',
        namespaceIsExplicit: Boolean(namespace),
        cluster: new Cluster(client),
      };
    }
  }

  /** A command to paste, which reaches the same cluster and namespace. */
  commandLine(args: readonly string[], namespace: string): string {
    return ['kubectl', 'kjob', ...args, '-n', namespace].map(shellQuote).join(' ') + clusterArgsOf(this.#flags);
  }

  /** Resolves once the output has been handed to stdout. */
  close(): Promise<void> {
    this.#stopTracing?.();
    this.#client?.close();
    return this.console.close();
  }
}

function clusterArgsOf(flags: GlobalFlags): string {
  const argsOf = (name: string, value: string | undefined): string =>
    value ? ` --${name} ${shellQuote(value.replace(/\/\/[^/]*@/, '//'))}` : '';
  return CLUSTER_FLAGS.map((name) => argsOf(name, flags[name])).join('');
}
