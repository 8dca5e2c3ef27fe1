import { ApiError, hasCode, isTransient, retryAfterMs } from '../cluster/errors.ts';
import { IdleTimeoutError, type LogQuery } from '../cluster/pod-log.ts';
import { timeOf } from '../objects/kubernetes.ts';
import { backoffMs } from '../support/backoff.ts';
import { Semaphore } from '../support/semaphore.ts';
import { AbortScope } from '../support/abort.ts';
import { explain } from '../support/errors.ts';
import type { Cursor, Gap } from './cursor.ts';
import { isConclusive, readPass, type Pass, type PassOutlet } from './pass.ts';
import { isRemoval, KubeletError, patienceMs, REFUSAL_MS } from './patience.ts';
import { Progress, startsSuspiciouslyLate } from './rotation.ts';
import type { LogSource } from './source.ts';
import { strandingCheck } from './stranding.ts';

const TROUBLE_AFTER_MS = 10_000;
const POLL_MS = 1000;
/** The pods of an array end together, and each reads its last seconds once more. */
const confirmingReads = new Semaphore(16);

const GAPS: Record<Gap | 'behind', string> = {
  behind: 'lines may be missing here: the node rotated the log twice while the reader was behind',
  rotation: 'lines may be missing here: the node rotated the log while it was not being read',
  overlap: "the log of the run before is missing: it restarted too quickly, and the lines above are this run's",
};

export type LogOutlet = PassOutlet & {
  /** Resolves when this log may begin to deliver. */
  turn: Promise<unknown>;
  /** `isOutOfReach`: the lines may still be there, and the network kept them from us. */
  gap(message: string, isOutOfReach?: boolean): void;
  /** The log has been out of reach for a while, though the API server is not. */
  trouble(message: string): void;
  access(readable: boolean): void;
};

export type LogStart = Pick<LogQuery, 'sinceTime' | 'tailLines'>;

/** Reads one run of one container to its end, through any number of broken streams. */
export class ContainerLog {
  readonly #source: LogSource;
  readonly #cursor: Cursor;
  readonly #outlet: LogOutlet;
  readonly #progress = new Progress();
  #start: LogStart;
  #lastPass: Pass | undefined;
  /** When the last follow ended cleanly, unless the network has failed since. */
  #cleanEndAt: number | undefined;
  /** The node refused the last follow, so the next read is a plain one. */
  #mustPoll = false;
  #failing: { since: number; count: number } | undefined;
  #emptyPasses = 0;

  constructor(source: LogSource, cursor: Cursor, start: LogStart, outlet: LogOutlet) {
    this.#source = source;
    this.#cursor = cursor;
    this.#start = start;
    cursor.beganMidway = start.tailLines !== undefined;
    this.#outlet = outlet;
  }

  /** Resolves to whether the log was read to the container's end. */
  async read(signal: AbortSignal): Promise<boolean> {
    const wantsAll = !this.#cursor.anchor && this.#start.sinceTime === undefined && this.#start.tailLines === undefined;
    const openedAt = this.#source.cluster.now();
    for (let isDone = false; !isDone;) {
      const { isFinal, hasEnded } = this.#source;
      try {
        const readLast = (): Promise<boolean> => this.#readLast(hasEnded, signal);
        if (!isFinal && this.#start.tailLines === 0) await this.#skipToEnd(signal);
        else if (isFinal) isDone = await (this.#lastPass ? confirmingReads.run(readLast) : readLast());
        else await this.#follow(signal);
      } catch (error) {
        signal.throwIfAborted();
        if (!isRemoval(error)) this.#cleanEndAt = undefined;
        if (!(await this.#waitToRetry(error, isFinal, signal))) return false;
      }
      if (isDone && wantsAll) this.#checkBeginning(openedAt);
      if (isDone && !hasEnded) return false;
    }
    return true;
  }

  /** `--tail=0` would leave nothing to resume from, so the last line is read and dropped. */
  async #skipToEnd(signal: AbortSignal): Promise<void> {
    const chunks = await this.#source.open({ tailLines: 1 }, signal);
    const { tail } = await readPass(chunks, this.#cursor, { deliver() {}, preview() {} });
    this.#start = tail.length > 0 ? { tailLines: 1 } : { sinceTime: this.#start.sinceTime };
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const follow = !this.#mustPoll;
    this.#mustPoll = false;
    const pass = await this.#pass(follow, signal).catch((error: unknown) => {
      this.#mustPoll = follow && (error instanceof KubeletError || error instanceof ApiError);
      throw error;
    });
    this.#cleanEndAt = follow ? this.#source.cluster.now() : undefined;
    this.#emptyPasses = pass.broughtNews || pass.tookMs > POLL_MS ? 0 : this.#emptyPasses + 1;
    if (!this.#source.isFinal)
      await this.#source.settled.wait(signal, follow ? backoffMs(this.#emptyPasses, 2000) : POLL_MS);
  }

  /** Resolves to false where another read must confirm this one. */
  async #readLast(hasEnded: boolean, signal: AbortSignal): Promise<boolean> {
    const before = this.#lastPass;
    const pass = await this.#pass(false, signal);
    if (!isConclusive(pass, before, hasEnded)) return false;
    // A rotation just after the last line leaves an empty file, and takes nothing from a follow that saw the end.
    const isEmptied = pass.unanchored === 0 && pass.tail.length === 0 && this.#source.wasOverAt(this.#cleanEndAt);
    if (!isEmptied) await this.#deliver(this.#cursor.concludeRotated());
    if (hasEnded) await this.#deliver(isEmptied ? (before ?? pass).tail : pass.tail);
    return true;
  }

  async #pass(follow: boolean, signal: AbortSignal): Promise<Pass> {
    const source = this.#source;
    const scope = new AbortScope(signal);
    // A follow of a container that has ended is left to end by itself, since it may be behind by more than a rotation.
    const cutIfAbandoned = (): unknown => source.isFinal && !source.hasEnded && scope.abort(new IdleTimeoutError());
    if (follow) source.settled.wait(scope.signal).then(cutIfAbandoned, () => {});
    let openedAt: number | undefined;
    try {
      const sinceTime = this.#cursor.begin();
      const chunks = await source.open(
        { follow, ...(sinceTime ? { sinceTime } : this.#start) },
        scope.signal,
        strandingCheck(source.cluster, this.#progress, signal),
      );
      openedAt = source.cluster.clock.now();
      this.#outlet.access(true);
      await this.#outlet.turn;
      if (source.earlier?.lastLine) this.#cursor.skipIfSameAs(source.earlier.lastLine);
      const pass = await readPass(chunks, this.#cursor, { ...this.#outlet, deliver: (lines) => this.#deliver(lines) });
      if (pass.complaint !== undefined) {
        // This is how a follow ends that has read all of a container which was then removed.
        if (follow && /rpc error: code = NotFound/.test(pass.complaint)) this.#cleanEndAt = source.cluster.now();
        else if (pass.broughtNews) this.#cleanEndAt = undefined;
        throw new KubeletError(pass.complaint);
      }
      this.#failing = undefined;
      return (this.#lastPass = pass);
    } finally {
      source.lastLine = this.#cursor.anchor;
      // A stream that stays silent had no tail to send, and the same --tail would skip what comes meanwhile.
      if (follow && openedAt && source.cluster.clock.now() - openedAt > POLL_MS)
        this.#start = { sinceTime: this.#start.sinceTime };
      scope.close();
    }
  }

  /** Resolves to false where there is no use in another try. */
  async #waitToRetry(error: unknown, wasFinal: boolean, signal: AbortSignal): Promise<boolean> {
    const source = this.#source;
    const { contact, options } = source.cluster.client;
    const isForbidden = hasCode(error, 403) && !error.isTransient;
    const isOutage = isTransient(error) && contact.isFailing;
    // Patience is for the end of a log; while its container runs, nothing is given up.
    if (!wasFinal && (source.isFinal || isOutage || error instanceof IdleTimeoutError)) this.#failing = undefined;
    if (!wasFinal && (source.isFinal || error instanceof IdleTimeoutError)) return true;
    const failing = (this.#failing ??= { since: source.cluster.clock.now(), count: isOutage ? 3 : 0 });
    const failingMs = source.cluster.clock.now() - failing.since;
    const isRefused = isForbidden && failingMs >= REFUSAL_MS;
    if (isRefused) this.#outlet.access(false);
    const isLost = source.podIsGoing || !source.isServed;
    const reconnectTimeoutMs = source.isHurried ? 0 : options.reconnectTimeoutMs;
    if (wasFinal && failingMs >= patienceMs(error, { isLost, isOutage, reconnectTimeoutMs })) {
      if (!isForbidden) await this.#giveUp(error);
      return false;
    }
    if (failingMs > TROUBLE_AFTER_MS && !isOutage && !isForbidden) this.#outlet.trouble(explain(error));
    const pauseMs = Math.max(backoffMs(++failing.count, isRefused ? 300_000 : 2000), retryAfterMs(error));
    await (wasFinal ? source.cluster.clock.sleep(pauseMs, signal) : source.settled.wait(signal, pauseMs));
    return true;
  }

  async #giveUp(error: unknown): Promise<void> {
    await this.#outlet.turn;
    if (this.#source.wasOverAt(this.#cleanEndAt) && isRemoval(error))
      return this.#deliver(this.#lastPass?.tail ?? Buffer.alloc(0));
    const why = this.#source.podIsGoing && isRemoval(error) ? 'the pod was deleted' : explain(error);
    this.#outlet.gap(
      `${this.#cursor.anchor ? 'the last lines may be missing' : 'the log is missing'}: ${why}`,
      isTransient(error),
    );
  }

  #deliver(lines: Buffer): Promise<void> | void {
    const gap = this.#cursor.takeGap();
    if (gap) this.#outlet.gap(GAPS[gap]);
    if (lines.length === 0) return;
    this.#failing = undefined;
    if (this.#progress.mayHaveSkippedAFile(lines.length, this.#cursor.newestTime) && !gap)
      this.#outlet.gap(GAPS.behind);
    const since = this.#source.cluster.now();
    const noteWait = (): void => this.#progress.noteWait(since, this.#source.cluster.now());
    return Promise.resolve(this.#outlet.deliver(lines)).then(noteWait);
  }

  #checkBeginning(openedAt: number): void {
    const [startedAt, firstTime] = [timeOf(this.#source.instance.startedAt), this.#cursor.firstTime];
    if (startedAt === undefined || firstTime === undefined || firstTime >= openedAt) return;
    if (
      !startsSuspiciouslyLate({ startedAt, firstTime, lastTime: this.#cursor.newestTime, bytes: this.#progress.bytes })
    )
      return;
    const from = new Date(firstTime).toISOString();
    this.#outlet.gap(`earlier lines may be missing: the log begins only at ${from}, as if the node had rotated it`);
  }
}
