import { Cluster } from '../cluster/cluster.ts';
import { Client } from '../connection/client.ts';
import { connect, type Connection } from '../connection/connect.ts';
import { NoKubeconfig } from '../connection/kubeconfig/select.ts';
import type { JobEvent } from '../events/events.ts';
import { Console } from '../output/console.ts';
import { onIgnoredError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import type { Host } from '../support/host.ts';
import { shellQuote } from '../support/text.ts';
import type { GlobalFlags } from './command.ts';

/** A command that only looks is soon run again, so it waits out no long outage. */
const ONE_LOOK_OUTAGE_MS = 30_000;
/** These say where a Job is, and hold no secret. */
const PLACE_FLAGS = ['kubeconfig', 'context', 'cluster', 'user', 'server', 'as'] as const;

export type Connected = Omit<Connection, 'transport'> & { cluster: Cluster };

/** What every command works with: the host, the console and, once asked for, the cluster. */
export class App {
  readonly host: Host;
  readonly console: Console;
  readonly version: string;
  readonly #flags: GlobalFlags;
  readonly #trace: ((line: string) => void) | undefined;
  readonly #stopTracing: (() => void) | undefined;
  #client: Client | undefined;
  /** Takes what concerns no one Job: warnings, errors and contact. A command that prints events points it at them. */
  report: (event: JobEvent) => void = (event) => {
    if (event.type === 'error') this.console.error(event.message);
    if (event.type === 'notice' || event.type === 'contact') this.console.say(event.message);
  };
  withTerminal: <T>(use: () => Promise<T>) => Promise<T> = (use) => use();

  constructor(host: Host, flags: GlobalFlags, version: string) {
    this.host = host;
    this.#flags = flags;
    this.version = version;
    this.console = new Console(host, flags);
    this.#trace = flags.verbose ? (line) => this.console.sayEvenIfQuiet(line, this.console.colors.dim) : undefined;
    this.#stopTracing = this.#trace && onIgnoredError(this.#trace);
  }

  get signal(): AbortSignal {
    return this.host.signal;
  }

  /** Contacts nothing yet. */
  async connect({
    reconnectTimeoutMs = ONE_LOOK_OUTAGE_MS,
    stdinTaken = false,
    isFollowing = false,
  } = {}): Promise<Connected> {
    const warn = (message: string): void => this.report({ type: 'notice', job: null, message: `warning: ${message}` });
    const { transport, ...connection } = await connect(this.#flags, {
      host: this.host,
      trace: this.#trace,
      withTerminal: (use) => this.withTerminal(use),
      stdinTaken,
      userAgent: `kubectl-kjob/${this.version}`,
      warn,
    });
    if (!/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(connection.namespace)) {
      throw new UserError(`"${connection.namespace}" cannot be a namespace`, {
        nextStep: 'Its name has lower-case letters, digits and -.',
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

  /** For work that may never need the cluster: without a kubeconfig, it is the first call that fails. */
  async connectIfPossible(options: { stdinTaken: boolean }): Promise<Connected> {
    try {
      return await this.connect(options);
    } catch (error) {
      if (!(error instanceof NoKubeconfig)) throw error;
      const { namespace } = this.#flags;
      const place = { server: '', context: undefined, user: undefined, requestTimeoutMs: undefined };
      const client = new Client(
        { send: () => Promise.reject(error), close() {} },
        { ...place, reconnectTimeoutMs: 0, clock: this.host.clock, warn() {}, onContactChange() {} },
      );
      return {
        ...place,
        namespace: namespace || 'default',
        namespaceIsExplicit: Boolean(namespace),
        cluster: new Cluster(client),
      };
    }
  }

  /** A command to paste, which reaches the same cluster and namespace. */
  commandLine(words: readonly string[], namespace: string): string {
    const place = PLACE_FLAGS.flatMap((name) =>
      this.#flags[name] ? [`--${name}`, this.#flags[name].replace(/\/\/[^/]*@/, '//')] : [],
    );
    return ['kubectl', 'kjob', ...words, '-n', namespace, ...place].map(shellQuote).join(' ');
  }

  fail(message: string): void {
    this.report({ type: 'error', job: null, message });
  }

  close(): void {
    this.#stopTracing?.();
    this.#client?.close();
  }
}
