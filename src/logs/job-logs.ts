import type { Cluster } from '../cluster/cluster.ts';
import { nameOf, uidOf, type Pod } from '../objects/kubernetes.ts';
import { RESULT_SIDECAR } from '../objects/marks.ts';
import { indexOf } from '../objects/pod.ts';
import { Semaphore } from '../support/semaphore.ts';
import { untilAborted } from '../support/abort.ts';
import type { LogStart } from './container-log.ts';
import { instancesOf } from './instances.ts';
import { savedRuns, type SavedRun } from './log-dir.ts';
import { LogSource } from './source.ts';
import { printSaved, printStream, type StreamContext } from './stream.ts';

/** Running containers have no such bound: a request made later would see only what rotation has left. */
const finishedReads = new Semaphore(64);

const MANY_FOLLOWS = 100;
let follows = 0;

export type LogChoice = LogStart & {
  follow: boolean;
  /** Nothing is printed before this resolves. */
  after?: Promise<unknown>;
  wants(run: SavedRun): boolean;
};
export type PodState = { pod: Pod; gone: boolean };
type Stream = { run: SavedRun; source: LogSource; settled: Promise<void>; isInLine: boolean };

/** Chooses the streams of one Job, and their order: a log that has ended is printed whole before any that begins later. */
export class JobLogs {
  /** The pods of which something was read, from the cluster or the folder. */
  readonly podsRead = new Set<string>();
  readonly #cluster: Cluster;
  readonly #context: StreamContext;
  readonly #choice: LogChoice;
  /** By pod uid, then by container ID. */
  readonly #streams = new Map<string, Map<string, Stream>>();
  readonly #seen = new WeakSet<PodState>();
  readonly #opened = new Set<string>();
  readonly #reading = new Set<Promise<void>>();
  #line: Promise<unknown>;
  #isFollowing: boolean;
  #isFirstUpdate = true;
  #failure: Error | undefined;

  constructor(cluster: Cluster, context: StreamContext, choice: LogChoice) {
    this.#cluster = cluster;
    this.#context = context;
    this.#choice = choice;
    this.#isFollowing = choice.follow;
    this.#line = choice.after ?? Promise.resolve();
  }

  update(oldestFirst: readonly PodState[]): void {
    if (this.#isFirstUpdate) this.#printDeparted(oldestFirst);
    const changed = oldestFirst.filter((state) => !this.#seen.has(state));
    for (const state of changed.sort((a, b) => (indexOf(a.pod) ?? 0) - (indexOf(b.pod) ?? 0))) this.#updatePod(state);
    this.#isFirstUpdate = false;
  }

  /** Resolves once every log is complete. Containers that still run after `graceMs` are read as far as they go. */
  async finish(graceMs: number): Promise<void> {
    if (graceMs > 0) await this.#cluster.clock.waitAtMost(graceMs, this.#allRead());
    const outstaying = graceMs > 0 ? this.#allStreams().filter(({ source }) => !source.isFinal) : [];
    this.stopFollowing();
    await this.#allRead();
    this.#context.signal.throwIfAborted();
    for (const { run } of outstaying) this.#context.listener.gap(run, 'it still runs, so its last lines are missing');
    if (this.#failure) throw this.#failure;
  }

  stopFollowing({ isHurried = false } = {}): void {
    this.#isFollowing = false;
    for (const { source } of this.#allStreams()) {
      source.isHurried ||= isHurried;
      source.stopFollowing();
    }
  }

  #allStreams(): Stream[] {
    return [...this.#streams.values()].flatMap((streams) => [...streams.values()]);
  }

  async #allRead(): Promise<void> {
    while (this.#reading.size > 0) await Promise.all(this.#reading);
  }

  #updatePod(state: PodState): void {
    const { pod, gone } = state;
    const streams = this.#streams.get(uidOf(pod)) ?? new Map<string, Stream>();
    this.#seen.add(state);
    for (const stream of streams.values()) {
      stream.source.update(pod, gone);
      this.#lineUpIfFinal(stream);
    }
    for (const instance of instancesOf(pod)) {
      const run = { pod: nameOf(pod), container: instance.container, restart: instance.restart, index: indexOf(pod) };
      if (streams.has(instance.id) || run.container === RESULT_SIDECAR || !this.#choice.wants(run)) continue;
      const source = new LogSource(this.#cluster, pod, instance);
      source.earlier = [...streams.values()].findLast((stream) => stream.run.container === run.container)?.source;
      source.update(pod, gone);
      if (!this.#isFollowing) source.stopFollowing();
      streams.set(instance.id, this.#lineUpIfFinal(this.#open(source, run)));
    }
    this.#streams.set(uidOf(pod), streams);
  }

  #open(source: LogSource, run: SavedRun): Stream {
    const { listener, signal } = this.#context;
    if (run.restart > 0 && !this.#opened.has(keyOf({ ...run, restart: run.restart - 1 }))) {
      listener.gap(
        run,
        `the logs from before restart ${run.restart} are missing: the node keeps only the last two runs`,
      );
    }
    this.#noteOpened(run);
    if (!source.isFinal && ++follows === MANY_FOLLOWS)
      void import('../support/heap.ts').then((heap) => heap.keepHeapSmall());
    const { sinceTime, tailLines } = this.#choice;
    const start = { sinceTime, tailLines: this.#isFirstUpdate ? tailLines : undefined };
    const turn = untilAborted(this.#line, signal);
    turn.catch(() => {});
    const settled = new Promise<void>((giveWay) => {
      const print = (): Promise<void> => printStream(this.#context, run, source, start, { turn, giveWay });
      void this.#track((source.isFinal ? finishedReads.run(print) : print()).finally(giveWay));
    });
    return { run, source, settled, isInLine: false };
  }

  #lineUpIfFinal(stream: Stream): Stream {
    if (stream.source.isFinal && !stream.isInLine) this.#line = this.#line.then(() => stream.settled);
    stream.isInLine = stream.source.isFinal;
    return stream;
  }

  /** Prints the saved logs that the cluster no longer has. */
  #printDeparted(pods: readonly PodState[]): void {
    const { logDir, job } = this.#context;
    if (logDir === undefined) return;
    const served = new Set(
      pods.flatMap(({ pod }) => instancesOf(pod).map((run) => keyOf({ ...run, pod: nameOf(pod) }))),
    );
    for (const run of savedRuns(logDir, job.name, job.uid)) {
      if (served.has(keyOf(run)) || !this.#choice.wants(run)) continue;
      this.#noteOpened(run);
      this.#line = this.#track(this.#line.then(() => printSaved(this.#context, logDir, run)));
    }
  }

  #noteOpened(run: SavedRun): void {
    this.#opened.add(keyOf(run));
    this.podsRead.add(run.pod);
  }

  #track(work: Promise<void>): Promise<void> {
    const tracked = work
      .catch((error: unknown) => void (this.#failure ??= error as Error))
      .finally(() => this.#reading.delete(tracked));
    this.#reading.add(tracked);
    return tracked;
  }
}

const keyOf = ({ pod, container, restart }: Omit<SavedRun, 'index'>): string => `${pod}/${container}/${restart}`;
