import type { Cluster } from '../cluster/cluster.ts';
import type { LogOrigin } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import { nameOf, uidOf, type Pod } from '../objects/kubernetes.ts';
import { RESULT_SIDECAR } from '../objects/marks.ts';
import { indexOf } from '../objects/pod.ts';
import { Semaphore } from '../support/semaphore.ts';
import { untilAborted } from '../support/abort.ts';
import { InstanceLog, printSaved, type LogContext } from './instance-log.ts';
import { instancesOf } from './instances.ts';
import { listSavedLogs } from './log-dir.ts';
import type { LogListener } from './log-listener.ts';
import { LogSource } from './read/log-source.ts';
import { isSelected, type LogSelection } from './selection.ts';

/** Limits reads of ended containers. Running ones cannot wait, since rotation would remove their lines meanwhile. */
const finishedReads = new Semaphore(64);

const MANY_FOLLOWS = 100;
let follows = 0;

export type PodState = { pod: Pod; gone: boolean };
/** `unblocked` resolves once later logs no longer have to wait for this one. */
type OpenLog = { log: InstanceLog; unblocked: Promise<void> };

/** Chooses the logs of one Job, and their order: a log that has ended is printed whole before any that begins later. */
export class JobLogs {
  /** The pods of which something was read, from the cluster or the folder. */
  readonly podsRead = new Set<string>();
  readonly #cluster: Cluster;
  readonly #context: LogContext;
  readonly #selection: LogSelection;
  /** By pod uid, then by container ID. */
  readonly #logs = new Map<string, Map<string, OpenLog>>();
  readonly #seen = new WeakSet<PodState>();
  readonly #opened = new Set<string>();
  readonly #reading = new Set<Promise<void>>();
  readonly #queued = new WeakSet<OpenLog>();
  /** Resolves once the ended logs so far are printed. */
  #printQueue: Promise<unknown>;
  #isFollowing: boolean;
  #isFirstUpdate = true;
  #failure: Error | undefined;

  constructor(cluster: Cluster, job: JobRef, selection: LogSelection, listener: LogListener, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#context = { job, logDir: selection.logDir, listener, signal };
    this.#selection = selection;
    this.#isFollowing = selection.follow;
    this.#printQueue = selection.after ?? Promise.resolve();
  }

  update(oldestFirst: readonly PodState[]): void {
    if (this.#isFirstUpdate) this.#printSavedOnly(oldestFirst);
    const changed = oldestFirst.filter((state) => !this.#seen.has(state));
    for (const state of changed.sort((a, b) => (indexOf(a.pod) ?? 0) - (indexOf(b.pod) ?? 0))) this.#updatePod(state);
    this.#isFirstUpdate = false;
  }

  /** Resolves once every log is complete. Containers that still run after `graceMs` are read as far as they go. */
  async finish(graceMs: number): Promise<void> {
    if (graceMs > 0) await this.#cluster.clock.waitAtMost(graceMs, this.#allRead());
    const stillRunning = graceMs > 0 ? this.#allLogs().filter(({ source }) => !source.isFinal) : [];
    this.stopFollowing();
    await this.#allRead();
    this.#context.signal.throwIfAborted();
    for (const { origin } of stillRunning)
      this.#context.listener.gap(origin, 'the container is still running, so its last lines are missing');
    if (this.#failure) throw this.#failure;
  }

  /** Without `retry`, a network error ends a log at once. */
  stopFollowing({ retry = true } = {}): void {
    this.#isFollowing = false;
    for (const { source } of this.#allLogs()) source.stopFollowing({ retry });
  }

  #allLogs(): InstanceLog[] {
    return [...this.#logs.values()].flatMap((logs) => [...logs.values()].map(({ log }) => log));
  }

  async #allRead(): Promise<void> {
    while (this.#reading.size > 0) await Promise.all(this.#reading);
  }

  #updatePod(state: PodState): void {
    const { pod, gone } = state;
    const logs = this.#logs.get(uidOf(pod)) ?? new Map<string, OpenLog>();
    this.#seen.add(state);
    for (const open of logs.values()) {
      open.log.source.update(pod, gone);
      this.#enqueueIfFinal(open);
    }
    for (const instance of instancesOf(pod)) {
      const origin = {
        pod: nameOf(pod),
        container: instance.container,
        restart: instance.restart,
        index: indexOf(pod),
      };
      if (logs.has(instance.id) || origin.container === RESULT_SIDECAR || !isSelected(origin, this.#selection))
        continue;
      const source = new LogSource(this.#cluster, pod, instance);
      const previous = [...logs.values()].findLast(({ log }) => log.origin.container === origin.container)?.log;
      source.update(pod, gone);
      if (!this.#isFollowing) source.stopFollowing({ retry: true });
      logs.set(instance.id, this.#enqueueIfFinal(this.#open(new InstanceLog(this.#context, origin, source, previous))));
    }
    this.#logs.set(uidOf(pod), logs);
  }

  #open(log: InstanceLog): OpenLog {
    const { origin, source } = log;
    const { signal } = this.#context;
    this.#noteOpened(origin);
    if (!source.isFinal && ++follows === MANY_FOLLOWS)
      void import('../support/heap.ts').then((heap) => heap.keepHeapSmall());
    const { sinceTime, tailLines } = this.#selection;
    const start = { sinceTime, tailLines: this.#isFirstUpdate ? tailLines : undefined };
    const ready = untilAborted(this.#printQueue, signal);
    // It rejects only on an abort, and a log that fails early never awaits it.
    ready.catch(() => {});
    const unblocked = new Promise<void>((unblockLater) => {
      const print = (): Promise<void> => log.print(start, { ready, unblockLater });
      void this.#track((source.isFinal ? finishedReads.run(print) : print()).finally(unblockLater));
    });
    return { log, unblocked };
  }

  #enqueueIfFinal(open: OpenLog): OpenLog {
    if (!open.log.source.isFinal || this.#queued.has(open)) return open;
    this.#queued.add(open);
    this.#printQueue = this.#printQueue.then(() => open.unblocked);
    return open;
  }

  /** Prints the saved logs that the cluster no longer has. */
  #printSavedOnly(pods: readonly PodState[]): void {
    const { logDir, job, listener } = this.#context;
    if (logDir === undefined) return;
    const inCluster = new Set(
      pods.flatMap(({ pod }) => instancesOf(pod).map((origin) => keyOf({ ...origin, pod: nameOf(pod) }))),
    );
    for (const origin of listSavedLogs(logDir, job, (error) => listener.diskError(logDir, error))) {
      if (inCluster.has(keyOf(origin)) || !isSelected(origin, this.#selection)) continue;
      this.#noteOpened(origin);
      this.#printQueue = this.#track(this.#printQueue.then(() => printSaved(this.#context, logDir, origin)));
    }
  }

  #noteOpened(origin: LogOrigin): void {
    const { restart } = origin;
    if (restart > 0 && !this.#opened.has(keyOf({ ...origin, restart: restart - 1 }))) {
      const message = `the logs from before restart ${restart} are missing: the node keeps only the last two`;
      this.#context.listener.gap(origin, message);
    }
    this.#opened.add(keyOf(origin));
    this.podsRead.add(origin.pod);
  }

  #track(work: Promise<void>): Promise<void> {
    const tracked = work
      .catch((error: unknown) => void (this.#failure ??= error as Error))
      .finally(() => this.#reading.delete(tracked));
    this.#reading.add(tracked);
    return tracked;
  }
}

const keyOf = ({ pod, container, restart }: Omit<LogOrigin, 'index'>): string => `${pod}/${container}/${restart}`;
