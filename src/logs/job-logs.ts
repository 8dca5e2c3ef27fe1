import type { Cluster } from '../cluster/cluster.ts';
import { nameOf, uidOf, type Pod } from '../objects/kubernetes.ts';
import { RESULT_SIDECAR } from '../objects/marks.ts';
import { indexOf } from '../objects/pod.ts';
import { atMost, Places, untilAborted } from '../support/async.ts';
import type { LogLines } from '../support/log-lines.ts';
import { ContainerLog, type LogOutlet, type LogStart } from './container-log.ts';
import { Cursor } from './cursor.ts';
import { instancesOf, type Instance } from './instances.ts';
import { SavedLog, savedRuns, type SavedRun } from './log-dir.ts';
import { Recorder } from './recorder.ts';

/** Running containers have no such bound: a request made later would see only what rotation has left. */
const FINISHED_READS_AT_ONCE = 32;
const placesOf = new WeakMap<Cluster, Places>();

export type LogChoice = LogStart & {
  follow: boolean;
  logDir?: string;
  wants(run: SavedRun): boolean;
};

export type LogListener = {
  start(run: SavedRun): void;
  lines(run: SavedRun, lines: LogLines): void | Promise<void>;
  preview(run: SavedRun, text: Buffer): void;
  gap(run: SavedRun, message: string): void;
  notice(message: string): void;
  access(readable: boolean): void;
};

export type PodState = { pod: Pod; gone: boolean };
type Stream = { log: ContainerLog | undefined; state: PodState; settled: Promise<void>; isQueued: boolean };

/** The logs of all of one Job's containers. Those that have ended are printed whole, before any that began later. */
export class JobLogs {
  readonly #cluster: Cluster;
  readonly #job: { name: string; uid: string | null };
  readonly #choice: LogChoice;
  readonly #listener: LogListener;
  readonly #signal: AbortSignal;
  readonly #streams = new Map<string, Map<string, Stream>>();
  readonly #seen = new WeakSet<PodState>();
  readonly #opened = new Set<string>();
  readonly #reading = new Set<Promise<void>>();
  #drained: Promise<void> = Promise.resolve();
  #isFollowing: boolean;
  #isFirstUpdate = true;
  #failure: Error | undefined;

  constructor(
    cluster: Cluster,
    job: { name: string; uid: string | null },
    choice: LogChoice,
    listener: LogListener,
    signal: AbortSignal,
  ) {
    this.#cluster = cluster;
    this.#job = job;
    this.#choice = choice;
    this.#listener = listener;
    this.#signal = signal;
    this.#isFollowing = choice.follow;
  }

  /** The pods of which something was read, from the cluster or the folder. */
  readonly podsRead = new Set<string>();

  update(oldestFirst: readonly PodState[]): void {
    if (this.#isFirstUpdate) this.#replayDeparted(oldestFirst);
    const changed = oldestFirst.filter((state) => !this.#seen.has(state));
    for (const state of changed.sort((a, b) => (indexOf(a.pod) ?? 0) - (indexOf(b.pod) ?? 0))) this.#updatePod(state);
    this.#isFirstUpdate = false;
  }

  /** Resolves once every log is complete. Containers that still run after `graceMs` are read as far as they go. */
  async finish(graceMs: number): Promise<void> {
    if (graceMs > 0) await atMost(graceMs, this.#allRead());
    this.#isFollowing = false;
    for (const streams of this.#streams.values()) for (const { log } of streams.values()) log?.stopFollowing();
    await this.#allRead();
    this.#signal.throwIfAborted();
    if (this.#failure) throw this.#failure;
  }

  async #allRead(): Promise<void> {
    while (this.#reading.size > 0) await Promise.all(this.#reading);
  }

  #updatePod(state: PodState): void {
    const { pod, gone } = state;
    const streams = this.#streams.get(uidOf(pod)) ?? new Map<string, Stream>();
    this.#streams.set(uidOf(pod), streams);
    const instances = instancesOf(pod);
    const queueIfEnded = (id: string, stream: Stream): void => {
      const hasEnded =
        gone || !this.#isFollowing || (instances.find((instance) => instance.id === id)?.hasEnded ?? true);
      if (hasEnded && !stream.isQueued) this.#drained = this.#drained.then(() => stream.settled);
      stream.isQueued ||= hasEnded;
    };
    for (const [id, stream] of streams) {
      stream.state = state;
      stream.log?.update(pod, gone);
      queueIfEnded(id, stream);
    }
    for (const instance of instances) {
      const run = { pod: nameOf(pod), container: instance.container, restart: instance.restart, index: indexOf(pod) };
      if (streams.has(instance.id) || run.container === RESULT_SIDECAR || !this.#choice.wants(run)) continue;
      const stream = this.#open(state, instance, run);
      streams.set(instance.id, stream);
      queueIfEnded(instance.id, stream);
    }
    this.#seen.add(state);
  }

  #open(state: PodState, instance: Instance, run: SavedRun): Stream {
    let settle = (): void => {};
    const settled = new Promise<void>((resolve) => (settle = resolve));
    const stream: Stream = { log: undefined, state, settled, isQueued: false };
    const start = {
      sinceTime: this.#choice.sinceTime,
      tailLines: this.#isFirstUpdate ? this.#choice.tailLines : undefined,
    };
    const turn = untilAborted(this.#drained, this.#signal);
    turn.catch(() => {});
    if (run.restart > 0 && !this.#opened.has(keyOf({ ...run, restart: run.restart - 1 }))) {
      this.#listener.gap(
        run,
        `the logs from before restart ${run.restart} are gone: the node keeps only the last two runs`,
      );
    }
    this.#note(run);
    const read = (): Promise<void> => this.#read(stream, instance, run, start, turn, settle);
    const places = placesOf.get(this.#cluster) ?? new Places(FINISHED_READS_AT_ONCE);
    placesOf.set(this.#cluster, places);
    this.#track((instance.hasEnded || !this.#isFollowing ? places.use(read) : read()).finally(settle));
    return stream;
  }

  async #read(
    stream: Stream,
    instance: Instance,
    run: SavedRun,
    start: LogStart,
    turn: Promise<void>,
    giveWay: () => void,
  ): Promise<void> {
    const print = this.#printerFor(run);
    const { logDir } = this.#choice;
    const file = logDir === undefined ? undefined : new SavedLog(logDir, this.#job.name, run);
    if (file?.exists) await turn.then(() => this.#replay(file, print, file.note?.complete ?? false));
    if (file?.note?.complete) return;
    const cursor = new Cursor(file?.note?.anchor ?? undefined);
    const owner = { jobUid: this.#job.uid ?? '', index: run.index, startedAt: instance.startedAt ?? null };
    const recorder =
      file &&
      new Recorder(file, cursor, owner, (why) => this.#listener.notice(`cannot save logs in ${logDir}: ${why}`));
    let hasTroubled = false;
    const outlet: LogOutlet = {
      turn,
      deliver: (bytes) => print({ bytes: recorder?.record(bytes) ?? bytes, stamped: true }),
      preview: (text) => this.#listener.preview(run, text),
      access: (readable) => this.#listener.access(readable),
      gap: (message) => {
        recorder?.noteGap();
        this.#listener.gap(run, message);
      },
      trouble: (why) => {
        if (!hasTroubled)
          this.#listener.notice(`cannot read the log of ${run.pod}/${run.container} (${why}); trying again`);
        hasTroubled = true;
        giveWay();
      },
    };
    const log = (stream.log = new ContainerLog(this.#cluster, stream.state.pod, instance, cursor, start, outlet));
    log.update(stream.state.pod, stream.state.gone);
    if (!this.#isFollowing) log.stopFollowing();
    let isComplete = false;
    try {
      isComplete = await log.read(this.#signal);
    } finally {
      recorder?.close(isComplete);
      stream.log = undefined;
    }
  }

  /** Prints the saved logs that the cluster no longer has. */
  #replayDeparted(pods: readonly PodState[]): void {
    const { logDir } = this.#choice;
    if (logDir === undefined) return;
    const served = new Set(
      pods.flatMap(({ pod }) => instancesOf(pod).map((instance) => keyOf({ ...instance, pod: nameOf(pod) }))),
    );
    for (const run of savedRuns(logDir, this.#job.name, this.#job.uid)) {
      if (served.has(keyOf(run)) || !this.#choice.wants(run)) continue;
      this.#note(run);
      const file = new SavedLog(logDir, this.#job.name, run);
      this.#drained = this.#track(this.#drained.then(() => this.#replay(file, this.#printerFor(run), true)));
    }
  }

  async #replay(file: SavedLog, print: (lines: LogLines) => Promise<void>, isAllThereIs: boolean): Promise<void> {
    for await (const bytes of file.replay(isAllThereIs)) await print({ bytes, stamped: false });
  }

  #printerFor(run: SavedRun): (lines: LogLines) => Promise<void> {
    let hasStarted = false;
    return async (lines) => {
      this.#signal.throwIfAborted();
      if (lines.bytes.length === 0) return;
      if (!hasStarted) this.#listener.start(run);
      hasStarted = true;
      const written = this.#listener.lines(run, lines);
      if (written) await untilAborted(written, this.#signal);
    };
  }

  #note(run: SavedRun): void {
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
