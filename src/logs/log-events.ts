import type { Cluster } from '../cluster/cluster.ts';
import { JobLogs } from './job-logs.ts';
import { externalControllerOf } from '../objects/job.ts';
import type { LogListener, LogContext } from './instance-log.ts';
import { failureOf } from '../state/pod-failure.ts';
import { missingLogsText } from '../state/missing-logs.ts';
import { AbortScope } from '../support/abort.ts';
import type { EventSink, LogOrigin } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import { isChosen, settingOf, type LogSelection, type Setting } from './selection.ts';
import { ignoreError } from '../support/debug.ts';
import type { Tracker } from '../track/tracker.ts';
import type { TrackedJob } from '../track/tracked-job.ts';

/** Before 1.31 a verdict can come while pods still run their grace period. */
const LONGEST_GRACE_MS = 120_000;
const STOP_LAG_MS = 10_000;

/** Sends one Job's logs as events, and picks up its pods as they come. */
export class LogEvents {
  /** Whether some log may still be in the cluster, though it could not be read. */
  isOutOfReach = false;
  readonly #sink: EventSink;
  readonly #tracked: TrackedJob;
  readonly #options: LogSelection;
  readonly #scope: AbortScope;
  readonly #logs: JobLogs;

  constructor(tracker: Tracker, tracked: TrackedJob, options: LogSelection, sink: EventSink, signal: AbortSignal) {
    this.#sink = sink;
    this.#tracked = tracked;
    this.#options = options;
    this.#scope = new AbortScope(signal);
    const onEvent: EventSink = (event) => {
      if (event.type === 'access') return tracker.setReadable(event.source, event.readable);
      if (event.type === 'gap' && event.isTransient) this.isOutOfReach = true;
      return sink(event);
    };
    const listener = eventsFor(onEvent, tracked.ref, (origin) => settingOf(tracked, origin, options));
    this.#logs = jobLogs(tracker.cluster, { job: tracked.ref, listener, signal: this.#scope.signal }, options);
    this.#keepUp().catch(ignoreError('pick up new pods', this.#scope.signal));
  }

  /** Resolves once all is printed. `podsAreStopping` waits for their last words. */
  async finish({ podsAreStopping }: { podsAreStopping: boolean }): Promise<void> {
    const graceSeconds = this.#tracked.job.spec?.template?.spec?.terminationGracePeriodSeconds ?? 30;
    this.#update();
    await this.#logs.finish(podsAreStopping ? Math.min(LONGEST_GRACE_MS, graceSeconds * 1000 + STOP_LAG_MS) : 0);
    this.#reportUnseenPods();
  }

  hurry(): void {
    this.#logs.stopFollowing({ retry: false });
  }

  /** Resolves once `--log-dir` is up to date with what was printed. */
  async stop(): Promise<void> {
    this.#scope.close();
    await this.#logs.finish(0).catch(() => {});
  }

  async #keepUp(): Promise<void> {
    for (;;) {
      this.#update();
      await this.#tracked.changed.wait(this.#scope.signal);
    }
  }

  #update(): void {
    const { pods } = this.#tracked;
    this.#logs.update(this.#options.failedOnly ? pods.filter((history) => failureOf(history, undefined)) : pods);
  }

  #reportUnseenPods(): void {
    const { job, report, ref, podAccess } = this.#tracked;
    const { pod, index, failedOnly } = this.#options;
    const sink = this.#sink;
    const manager = externalControllerOf(job);
    if (manager)
      return void sink({
        type: 'notice',
        job: ref,
        message: `its logs are not on this cluster: ${manager} runs its pods`,
      });
    const wantsAll = pod === undefined && index === undefined && !failedOnly;
    const message = wantsAll && podAccess === 'readable' && missingLogsText(report, this.#logs.podsRead);
    if (message) void sink({ type: 'gap', job: ref, origin: null, message: `${message}; --log-dir keeps such logs` });
  }
}

/** Prints what a folder holds of a Job that the cluster no longer has. Resolves to whether it held anything. */
export async function printSavedLogs(
  cluster: Cluster,
  job: JobRef,
  options: LogSelection,
  sink: EventSink,
  signal: AbortSignal,
): Promise<boolean> {
  const listener = eventsFor(sink, job, ({ index }) => ({ concurrent: index !== null, attempt: 1 }));
  const logs = jobLogs(cluster, { job, listener, signal }, options);
  logs.update([]);
  await logs.finish(0);
  return logs.podsRead.size > 0;
}

function jobLogs(cluster: Cluster, context: Omit<LogContext, 'logDir'>, options: LogSelection): JobLogs {
  return new JobLogs(
    cluster,
    { ...context, logDir: options.logDir },
    { ...options, wants: (run) => isChosen(run, options) },
  );
}

function eventsFor(sink: EventSink, job: JobRef, setting: (origin: LogOrigin) => Setting): LogListener {
  const concurrency = new WeakMap<LogOrigin, boolean>();
  return {
    start(origin) {
      const { concurrent, attempt } = setting(origin);
      concurrency.set(origin, concurrent);
      void sink({ type: 'logStart', job, origin, concurrent, attempt });
    },
    lines: (origin, lines) => sink({ type: 'log', job, origin, lines, concurrent: concurrency.get(origin) ?? false }),
    preview: (origin, text) => void sink({ type: 'logPreview', job, origin, text }),
    gap: (origin, message, isOutOfReach) => void sink({ type: 'gap', job, origin, message, isTransient: isOutOfReach }),
    notice: (message) => void sink({ type: 'notice', job, message }),
    access: (readable) => void sink({ type: 'access', source: 'logs', readable }),
  };
}
