import type { Cluster } from '../cluster/cluster.ts';
import type { EventSink } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import { externalControllerOf } from '../objects/job.ts';
import { owningJobUid } from '../objects/kubernetes.ts';
import { earlyRelayText, missingFailedLogsText, missingIndexLogText, missingLogsText } from '../state/missing-logs.ts';
import { hasFailed } from '../state/pod-failure.ts';
import { AbortScope, untilAborted } from '../support/abort.ts';
import { ignoreError } from '../support/debug.ts';
import type { TrackedJob } from '../track/tracked-job.ts';
import type { Tracker } from '../track/tracker.ts';
import { JobLogs } from './job-logs.ts';
import { LogListener, type UndeliveredLogs } from './log-listener.ts';
import { RepeatedLines } from './repeated-lines.ts';
import { headingOf, type LogSelection } from './selection.ts';

/** Before Kubernetes 1.31 a verdict can come while pods are still in their grace period. */
const MAX_GRACE_MS = 120_000;
const STOP_LAG_MS = 10_000;

/** Sends one Job's logs as events, and picks up its pods as they come. */
export class LogEvents {
  readonly #cluster: Cluster;
  readonly #tracked: TrackedJob;
  readonly #selection: LogSelection;
  readonly #scope: AbortScope;
  readonly #listener: LogListener;
  readonly #logs: JobLogs;
  readonly #isRelayed: boolean;

  constructor(tracker: Tracker, tracked: TrackedJob, selection: LogSelection, sink: EventSink, signal: AbortSignal) {
    this.#cluster = tracker.cluster;
    this.#tracked = tracked;
    // Asking for one pod shows all of it.
    const container =
      selection.container ?? (selection.pod === undefined ? tracked.job.parent?.logContainer : undefined);
    this.#selection = { ...selection, container };
    this.#scope = new AbortScope(signal);
    const onEvent: EventSink = (event) =>
      event.type === 'access' ? tracker.setReadable(event.source, event.readable) : sink(event);
    const { whyNoLog, logRelay } = tracked.job.parent ?? {};
    this.#isRelayed = logRelay !== undefined && selection.container === undefined && selection.pod === undefined;
    const repeats = logRelay && this.#isRelayed ? new RepeatedLines(logRelay) : undefined;
    this.#listener = new LogListener(
      tracked.ref,
      onEvent,
      (origin) => headingOf(tracked, origin, this.#selection),
      repeats,
    );
    this.#logs = new JobLogs(tracker.cluster, tracked.ref, this.#selection, this.#listener, this.#scope.signal);
    if (whyNoLog) this.#listener.notice(`its log is in no pod: ${whyNoLog}`);
    this.#watchPods().catch(ignoreError('pick up new pods', this.#scope.signal));
  }

  /** Complete once `finish`, `finishWithin` or `stop` has resolved. */
  get undelivered(): UndeliveredLogs[] {
    return this.#listener.undelivered;
  }

  /** Resolves once all is printed. `podsAreStopping` also waits for what they print in their grace period. */
  async finish({ podsAreStopping }: { podsAreStopping: boolean }): Promise<void> {
    const graceSeconds = this.#tracked.job.spec?.template?.spec?.terminationGracePeriodSeconds ?? 30;
    await this.#readRest(podsAreStopping ? Math.min(MAX_GRACE_MS, graceSeconds * 1000 + STOP_LAG_MS) : 0);
    await untilAborted(this.#listener.end(), this.#scope.signal);
  }

  /** For a Job that kjob has given up on: prints what it has logged so far, and says so if that takes too long. */
  async finishWithin(ms: number): Promise<void> {
    let isFinished = false;
    const finished = this.#readRest(0).then(() => (isFinished = true));
    await this.#cluster.clock.waitAtMost(ms, finished);
    if (isFinished) return;
    await this.stop();
    this.#listener.gap(null, 'the last lines may be missing: kjob stopped waiting before it had read them', true);
  }

  /** Makes each log's next read its last, with no retries after a network error. */
  stopRetrying(): void {
    this.#logs.stopFollowing({ retry: false });
  }

  /** Resolves once `--log-dir` is up to date with what was printed. */
  async stop(): Promise<void> {
    this.#scope.close();
    await this.#logs.finish(0).catch(ignoreError('finish the logs', this.#scope.signal));
  }

  async #readRest(graceMs: number): Promise<void> {
    this.#logs.update(this.#pods);
    await this.#logs.finish(graceMs);
    this.#reportMissingPods();
  }

  async #watchPods(): Promise<void> {
    for (;;) {
      this.#logs.update(this.#pods);
      await this.#tracked.changed.wait(this.#scope.signal);
    }
  }

  get #pods(): TrackedJob['pods'] {
    const { job, pods: all } = this.#tracked;
    const pods =
      this.#isRelayed && job.parent?.logRelay?.isInJob ? all.filter(({ pod }) => owningJobUid(pod) !== undefined) : all;
    return this.#selection.failedOnly ? pods.filter(hasFailed) : pods;
  }

  #reportMissingPods(): void {
    const manager = externalControllerOf(this.#tracked.job);
    if (manager) return this.#listener.notice(`its logs are not on this cluster: ${manager} runs its pods`);
    const { whyNoLog, logRelay } = this.#tracked.job.parent ?? {};
    if (whyNoLog) return;
    const lost = this.#isRelayed && earlyRelayText(this.#pods, logRelay?.programEndedAt);
    if (lost) this.#listener.gap(null, lost);
    const message = this.#tracked.podAccess === 'readable' && this.#missingPodsText();
    if (message) this.#listener.gap(null, `${message}; --log-dir keeps such logs`);
  }

  #missingPodsText(): string | undefined {
    const { job, report } = this.#tracked;
    const { pod, index, failedOnly } = this.#selection;
    const { podsRead } = this.#logs;
    if (pod !== undefined) {
      const isKnown = podsRead.size > 0 || report.pods.some(({ name }) => name === pod);
      return isKnown ? undefined : `the log of pod ${pod} is missing: it is neither in the cluster nor saved`;
    }
    if (index !== undefined) return failedOnly ? undefined : missingIndexLogText(job, report, index, podsRead);
    return failedOnly ? missingFailedLogsText(report, podsRead, this.#pods.length) : missingLogsText(report, podsRead);
  }
}

/** Prints what a folder holds of a Job that the cluster no longer has. Resolves to whether it held anything. */
export async function printSavedLogs(
  cluster: Cluster,
  job: JobRef,
  selection: LogSelection,
  sink: EventSink,
  signal: AbortSignal,
): Promise<boolean> {
  const listener = new LogListener(job, sink, ({ index }) => ({ concurrent: index !== null, attempt: 1 }));
  const logs = new JobLogs(cluster, job, selection, listener, signal);
  logs.update([]);
  await logs.finish(0);
  return logs.podsRead.size > 0;
}
