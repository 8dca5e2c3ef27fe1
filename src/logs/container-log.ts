import type { Cluster } from '../cluster/cluster.ts';
import { hasCode, isPassing, retryAfterMs } from '../cluster/errors.ts';
import { openLog, rereadPod, Silence, type LogQuery } from '../cluster/pod-log.ts';
import { timeOf, type Pod } from '../objects/kubernetes.ts';
import { backoffMs, Bell, Scope, sleep } from '../support/async.ts';
import { explain } from '../support/errors.ts';
import { LineSplitter } from '../support/line-splitter.ts';
import type { Cursor } from './cursor.ts';
import { instancesOf, type Instance } from './instances.ts';
import { isRemoval, KubeletError, patienceMs, startsSuspiciouslyLate } from './patience.ts';

/** The kubelet ends a follow within a second of the container's end. */
const SILENCE_AFTER_END_MS = 3000;
/** A read that took this long may have been ended by a proxy's time limit rather than by the log's end. */
const SUSPECT_READ_MS = 2500;
/** The pod's status in the API trails the kubelet's own by about this much. */
const STATUS_LAG_MS = 300;
const TROUBLE_AFTER_MS = 10_000;

export type LogOutlet = {
  /** Resolves when this log may begin to deliver. */
  turn: Promise<void>;
  deliver(stampedLines: Buffer): Promise<void>;
  preview(text: Buffer): void;
  gap(message: string): void;
  /** The log has been out of reach for a while, though the API server is not. */
  trouble(message: string): void;
  access(readable: boolean): void;
};

export type LogStart = Pick<LogQuery, 'sinceTime' | 'tailLines'>;
type Pass = { tail: Buffer; deliveredAny: boolean; tookMs: number };

/** Reads one run of one container to its end, through any number of broken streams. */
export class ContainerLog {
  readonly #cluster: Cluster;
  readonly #cursor: Cursor;
  readonly #outlet: LogOutlet;
  readonly #start: LogStart;
  readonly #changed = new Bell();
  #pod: Pod;
  #instance: Instance;
  #isServed = true;
  #podIsGone = false;
  #isLastRead = false;
  #following: Scope | undefined;
  /** The last stream ended cleanly, and no failure of the network came after it. */
  #mayBeWhole = false;
  #lastPass: Pass | undefined;
  #bytes = 0;

  constructor(cluster: Cluster, pod: Pod, instance: Instance, cursor: Cursor, start: LogStart, outlet: LogOutlet) {
    this.#cluster = cluster;
    this.#pod = pod;
    this.#instance = instance;
    this.#cursor = cursor;
    this.#start = start;
    this.#outlet = outlet;
  }

  get hasEnded(): boolean {
    return this.#instance.hasEnded || !this.#isServed || this.#podIsGone;
  }

  update(pod: Pod, isGone: boolean): void {
    const instance = instancesOf(pod).find(({ id }) => id === this.#instance.id);
    this.#pod = pod;
    this.#instance = instance ?? this.#instance;
    this.#isServed = instance !== undefined;
    this.#podIsGone = isGone;
    if (this.hasEnded) this.#changed.ring();
  }

  /** Reads what there is now and no more, though the container may still run. */
  stopFollowing(): void {
    this.#isLastRead = true;
    if (!this.hasEnded) this.#following?.abort();
    this.#changed.ring();
  }

  /** Resolves to whether the log was read to the container's end. */
  async read(signal: AbortSignal): Promise<boolean> {
    const isLate = !this.#cursor.anchor && this.#start.sinceTime === undefined && this.#start.tailLines === undefined;
    const openedAt = this.#cluster.now();
    let failing: { since: number; count: number } | undefined;
    for (let quickEnds = 0; ;) {
      const isFinal = this.hasEnded || this.#isLastRead;
      const hadEnded = this.hasEnded;
      try {
        const before = this.#lastPass;
        const pass = (this.#lastPass = await this.#pass(!isFinal, signal));
        failing = undefined;
        if (isFinal && (await this.#conclude(pass, before, hadEnded))) break;
        this.#mayBeWhole = true;
        quickEnds = pass.deliveredAny || pass.tookMs > 1000 ? 0 : quickEnds + 1;
        if (!this.hasEnded && !this.#isLastRead) await this.#changed.wait(signal, backoffMs(quickEnds, 2000));
      } catch (error) {
        signal.throwIfAborted();
        if (!isRemoval(error)) this.#mayBeWhole = false;
        if (!isFinal && (error instanceof Silence || this.#isLastRead)) continue;
        if (!failing || (failing.count > 0 && this.#hasProgressed)) failing = { since: Date.now(), count: 0 };
        if (!(await this.#waitToRetry(error, failing, isFinal, signal))) return false;
      }
    }
    if (isLate) this.#checkBeginning(openedAt);
    return this.hasEnded;
  }

  #hasProgressed = false;

  /** One request, read to a clean end. */
  async #pass(follow: boolean, signal: AbortSignal): Promise<Pass> {
    const scope = new Scope(signal);
    const splitter = new LineSplitter();
    this.#following = follow ? scope : undefined;
    this.#hasProgressed = false;
    try {
      const chunks = await this.#open(follow, scope.signal);
      await this.#outlet.turn;
      const startedAt = Date.now();
      for await (const chunk of chunks) {
        await this.#deliver(this.#cursor.accept(splitter.push(chunk)));
        if (follow) this.#preview(splitter);
      }
      const tail = splitter.rest();
      const stray = tail.length > 0 && !this.#cursor.isStamped(tail) ? tail.toString('utf8', 0, 500) : undefined;
      const complaint = stray ?? (tail.length === 0 ? this.#cursor.strayText : undefined);
      if (complaint === undefined) return { tail, deliveredAny: this.#hasProgressed, tookMs: Date.now() - startedAt };
      // A follow that has read all of a container which is then removed ends this way.
      if (follow && /rpc error: code = NotFound/.test(complaint)) this.#mayBeWhole = true;
      else if (this.#hasProgressed) this.#mayBeWhole = false;
      throw new KubeletError(complaint);
    } finally {
      scope.abort();
      scope.release();
    }
  }

  async #open(follow: boolean, signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    if (!this.#isServed) throw new KubeletError('the node no longer has that run of the container');
    const { container, isPrevious, mayRestart, id } = this.#instance;
    const resumeAt = this.#cursor.begin();
    const query = {
      container,
      previous: isPrevious,
      follow,
      timestamps: true,
      ...(resumeAt ? { sinceTime: resumeAt } : this.#start),
    };
    const isTooLong = (silentMs: number): boolean => follow && this.hasEnded && silentMs >= SILENCE_AFTER_END_MS;
    const chunks = await openLog(this.#cluster, this.#pod, query, signal, isTooLong);
    this.#outlet.access(true);
    if (!mayRestart) return chunks;
    // The API finds a log by the container's name, so after a restart this may be the next run's.
    await sleep(STATUS_LAG_MS, signal);
    const pod = await rereadPod(this.#cluster, this.#pod, signal);
    const now = instancesOf(pod ?? this.#pod).find((instance) => instance.id === id);
    const isSameRun =
      now !== undefined && (now.isPrevious === isPrevious || (!isPrevious && !hasNewerRun(pod ?? this.#pod, now)));
    if (isSameRun || (!now && (pod ?? this.#pod).metadata?.deletionTimestamp)) return chunks;
    this.update(pod ?? this.#pod, this.#podIsGone);
    throw new Silence();
  }

  /** After a read that began once the container had ended. Returns false where another must confirm it. */
  async #conclude(pass: Pass, before: Pass | undefined, hadEnded: boolean): Promise<boolean> {
    const unanchored = this.#cursor.linesBeforeAnchor;
    const isRepeat = this.#confirming === `${unanchored} ${pass.tail.length}` && !pass.deliveredAny;
    this.#confirming = `${unanchored} ${pass.tail.length}`;
    const hasNewTail = pass.tail.length > 0 && pass.tail.length !== before?.tail.length;
    const isSuspect =
      Boolean(unanchored) || (hadEnded && (hasNewTail || (pass.deliveredAny && pass.tookMs > SUSPECT_READ_MS)));
    if (isSuspect && !isRepeat) return false;
    // A rotation just after the last line leaves an empty file, and takes nothing from a follow that saw the end.
    if (unanchored !== 0 || !this.#mayBeWhole) await this.#deliver(this.#cursor.concludeRotated());
    if (hadEnded) await this.#deliver(pass.tail);
    return true;
  }

  #confirming: string | undefined;

  /** Resolves to false where there is no use in another try. */
  async #waitToRetry(
    error: unknown,
    failing: { since: number; count: number },
    isFinal: boolean,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { contact, options } = this.#cluster.client;
    const isForbidden = hasCode(error, 403) && !error.passing;
    const failingMs = Date.now() - failing.since;
    const podIsGoing = this.#podIsGone || !this.#isServed || this.#pod.metadata?.deletionTimestamp !== undefined;
    const circumstances = {
      podIsGoing,
      hasContact: !contact.isFailing,
      reconnectTimeoutMs: options.reconnectTimeoutMs,
    };
    if (isForbidden) this.#outlet.access(false);
    if (isPassing(error) && contact.isFailing && !isFinal) failing.since = Date.now();
    if (isFinal && failingMs >= patienceMs(error, circumstances)) {
      if (!isForbidden) await this.#giveUp(error, podIsGoing);
      return false;
    }
    if (!isFinal && this.hasEnded) return true;
    if (failingMs > TROUBLE_AFTER_MS && circumstances.hasContact && !isForbidden) this.#outlet.trouble(explain(error));
    const pauseMs = Math.max(backoffMs(++failing.count, isForbidden ? 300_000 : 2000), retryAfterMs(error));
    await (isFinal ? sleep(pauseMs, signal) : this.#changed.wait(signal, pauseMs));
    return true;
  }

  async #giveUp(error: unknown, podIsGoing: boolean): Promise<void> {
    await this.#outlet.turn;
    if (this.#mayBeWhole && isRemoval(error)) return this.#deliver(this.#lastPass?.tail ?? Buffer.alloc(0));
    const what = this.#cursor.anchor ? 'the last lines may be missing' : 'the log is missing';
    this.#outlet.gap(
      `${what}: ${podIsGoing && this.#isServed && isRemoval(error) ? 'the pod was deleted' : explain(error)}`,
    );
  }

  async #deliver(lines: Buffer): Promise<void> {
    if (this.#cursor.takeGap())
      this.#outlet.gap('lines may be missing here: the node rotated the log while it was not being read');
    if (lines.length === 0) return;
    this.#hasProgressed = true;
    this.#bytes += lines.length;
    await this.#outlet.deliver(lines);
  }

  #preview(splitter: LineSplitter): void {
    const piece = splitter.latestPiece();
    if (!piece || this.#cursor.linesBeforeAnchor !== undefined) return;
    if (!piece.isFirst) this.#outlet.preview(piece.bytes);
    else if (this.#cursor.isStamped(piece.bytes))
      this.#outlet.preview(piece.bytes.subarray(piece.bytes.indexOf(' ') + 1));
  }

  #checkBeginning(openedAt: number): void {
    const [startedAt, firstTime] = [timeOf(this.#instance.startedAt), this.#cursor.firstTime];
    if (startedAt === undefined || firstTime === undefined || firstTime >= openedAt) return;
    if (startsSuspiciouslyLate({ startedAt, firstTime, lastTime: this.#cursor.newestTime, bytes: this.#bytes })) {
      this.#outlet.gap(
        `earlier lines are probably missing: the node rotated the log, and serves it from ${new Date(firstTime).toISOString()}`,
      );
    }
  }
}

const hasNewerRun = (pod: Pod, { container, restart }: Instance): boolean =>
  instancesOf(pod).some((other) => other.container === container && other.restart > restart);
