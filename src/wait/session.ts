import type { Cluster } from '../cluster/cluster.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import type { WaitLimits } from '../state/limits.ts';
import { AbortScope } from '../support/abort.ts';
import type { Clock } from '../support/clock.ts';
import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';
import { FAIL_FAST } from './endings.ts';
import { Tracker } from '../track/tracker.ts';
import type { EndEvent, EventSink } from '../events/events.ts';
import { followJob, type Followed, type Following } from './follow-job.ts';
import { Impatience } from './outcome.ts';

/** Timers stand still while a laptop sleeps, so the wall clock is looked at this often. */
const CLOCK_CHECK_MS = 5000;

export type SessionOptions = WaitLimits &
  Omit<Following, 'patience' | keyof WaitLimits> & { timeoutMs: number; failFast: boolean };

/** What the Jobs of one command share: an engine for each namespace, `--timeout` and `--fail-fast`. */
export class Session {
  readonly #options: SessionOptions;
  readonly #engines = new Map<string, Tracker>();
  readonly #patience = new AbortScope();
  readonly #life = new AbortScope();
  readonly #sink: EventSink;
  readonly #clock: Clock;

  /** `fresh`: the Jobs are yet to be created. */
  constructor(cluster: Cluster, jobs: readonly Job[], options: SessionOptions, { fresh = false } = {}) {
    this.#options = options;
    this.#sink = options.sink;
    this.#clock = cluster.clock;
    for (const namespace of new Set(jobs.map(namespaceOf))) {
      const own = jobs.filter((job) => namespaceOf(job) === namespace);
      const [sweep, ...others] = new Set(own.map((job) => job.metadata?.labels?.[MARK.sweep]));
      const labelSelector = sweep && others.length === 0 ? `${MARK.sweep}=${sweep}` : undefined;
      const scope = { namespace, names: own.map(nameOf), labelSelector, fresh };
      this.#engines.set(namespace, new Tracker(cluster, scope, options.sink, options.signal));
    }
    if (Number.isFinite(options.timeoutMs)) this.#awaitTimeout().catch(() => {});
  }

  /** Aborts once no further Job should be submitted. */
  get signal(): AbortSignal {
    const engines = [...this.#engines.values()].map(({ signal }) => signal);
    return (this.#stopped ??= new AbortScope(this.#patience.signal, ...engines)).signal;
  }

  #stopped: AbortScope | undefined;

  async start(): Promise<void> {
    await Promise.all([...this.#engines.values()].map((engine) => engine.start()));
  }

  /** The Job of this name that the mirror has. */
  mirrored(): Job[] {
    return [...this.#engines.values()].flatMap(({ world }) => [...world.jobs.values()]);
  }

  follow(job: Job): Promise<Followed> {
    const engine = this.#engines.get(namespaceOf(job));
    if (!engine) throw new Error(`job/${nameOf(job)} is not in this session`);
    return followJob(engine, job, { ...this.#options, patience: this.#patience.signal });
  }

  end(event: EndEvent): void {
    void this.#sink(event);
    if (!this.#options.failFast || event.ending.exitCode === EXIT.success) return;
    const what = `job/${event.job.name} did not succeed, and --fail-fast is set`;
    this.#patience.abort(new Impatience({ reason: FAIL_FAST, what, exitCode: EXIT.interrupted }));
  }

  close(): void {
    this.#life.abort();
    for (const engine of this.#engines.values()) engine.stop();
  }

  async #awaitTimeout(): Promise<void> {
    const { timeoutMs } = this.#options;
    for (const until = this.#clock.now() + timeoutMs; this.#clock.now() < until;) {
      await this.#clock.sleep(Math.min(CLOCK_CHECK_MS, until - this.#clock.now()), this.#life.signal);
    }
    const what = `the --timeout of ${formatDuration(timeoutMs)} has passed`;
    this.#patience.abort(new Impatience({ reason: 'Timeout', what, exitCode: EXIT.timedOut }));
  }
}
