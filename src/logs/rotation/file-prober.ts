import type { Cluster } from '../../cluster/cluster.ts';
import { ignoreError } from '../../support/debug.ts';
import { afterTimestamp, timeOfLine } from '../lines/timestamps.ts';
import type { LogSource } from '../read/log-source.ts';
import type { FileHistory } from './file-history.ts';

const TICK_MS = 2000;
/** A follow that brings less than this in a tick is taken to be idle, not slow. */
const HEAVY_BYTES = 20 * 1024;
const MIN_BLOCKED_LOG_BYTES = 256 * 1024;
/** For all logs together, so that a thousand that are behind do not flood the API server. */
const MAX_PROBES_PER_TICK = 40;
/** A dead connection has been noticed after this many ticks without data. */
const STALL_TICKS = 23;
const ANSWER_TIMEOUT_MS = 5000;
const PROBE_BYTES = { timestamp: 64, text: 12 * 1024 };

/** What the prober needs to know of the follow that it accompanies. */
export type FollowState = {
  /** The time on the node. */
  now(): number;
  /** Whether the newest line received is several seconds old, and more may be on the way. */
  isLagging(): boolean;
  /** Whether the output is holding the follow up. */
  isBlocked(): boolean;
};

/**
 * Finds out which files a log has been in, while a heavy follow is behind. The API serves only the current file, so
 * the first timestamp of a new request identifies it.
 */
export class FileProber {
  readonly #source: LogSource;
  readonly #history: FileHistory;
  readonly #follow: FollowState;
  readonly #signal: AbortSignal;
  #totalBytes = 0;
  #bytesInTick = 0;
  #ticksSinceHeavy = Infinity;
  #isInLongLine = false;
  #cancelTick: (() => void) | undefined;
  #running: Promise<void> | undefined;
  #answeredAt = -Infinity;

  constructor(source: LogSource, history: FileHistory, follow: FollowState, signal: AbortSignal) {
    this.#source = source;
    this.#history = history;
    this.#follow = follow;
    this.#signal = signal;
  }

  /** When the last answer came, on the node's clock. */
  get answeredAt(): number {
    return this.#answeredAt;
  }

  noteChunk(bytes: number, isInLongLine: boolean): void {
    this.#totalBytes += bytes;
    this.#isInLongLine = isInLongLine;
    this.#bytesInTick += bytes;
    if (!this.#cancelTick && (isInLongLine || this.#bytesInTick >= HEAVY_BYTES)) this.#scheduleTick();
  }

  pause(): void {
    this.#cancelTick?.();
    this.#cancelTick = undefined;
    this.#isInLongLine = false;
  }

  /** Asks for the current file once more. */
  async probeNow({ withText = false } = {}): Promise<void> {
    const { clock } = this.#source.cluster;
    await clock.waitAtMost(ANSWER_TIMEOUT_MS, this.#probe(false, withText));
    if (this.#running) await clock.waitAtMost(1000, this.#running);
  }

  #scheduleTick(): void {
    const since = this.#follow.now();
    this.#cancelTick = this.#source.cluster.clock.setTimer(TICK_MS, () => this.#tick(since));
  }

  #tick(since: number): void {
    const follow = this.#follow;
    const isHeavy =
      this.#bytesInTick >= HEAVY_BYTES || (follow.isBlocked() && this.#totalBytes >= MIN_BLOCKED_LOG_BYTES);
    this.#ticksSinceHeavy = isHeavy ? 0 : this.#ticksSinceHeavy + 1;
    this.#bytesInTick = 0;
    this.#cancelTick = undefined;
    // A long line has no timestamps to show a lag by. If it trickles in and this timer is on time, there is none.
    const isTrickling = this.#isInLongLine && this.#ticksSinceHeavy > STALL_TICKS;
    if (isTrickling && follow.now() - since < 2 * TICK_MS) this.#history.addObserved(since, follow.now());
    const isBehind = this.#isInLongLine ? !isTrickling : follow.isLagging();
    if (isBehind && !this.#running && mayProbe(this.#source.cluster))
      this.#running = this.#probe(true, this.#isInLongLine).finally(() => (this.#running = undefined));
    if (isHeavy || this.#isInLongLine) this.#scheduleTick();
  }

  /** With `follow`, a request that finds an empty file waits for its first line, so that no brief file is missed. */
  async #probe(follow: boolean, withText: boolean): Promise<void> {
    const sentAt = this.#follow.now();
    const offsetMs = sentAt - this.#source.cluster.now();
    const answer = await this.#source
      .peek({ follow, limitBytes: PROBE_BYTES[withText ? 'text' : 'timestamp'] }, this.#signal)
      .catch(ignoreError(`check whether the log of ${this.#source.name} was rotated`, this.#signal));
    if (!answer) return;
    const { bytes } = answer;
    const [time, openedAt] = [timeOfLine(bytes), answer.openedAt + offsetMs];
    this.#answeredAt = this.#follow.now();
    if (time !== undefined) this.#history.addFile(time, bytes.subarray(afterTimestamp(bytes)), { sentAt, openedAt });
    else if (bytes.length === 0) this.#history.addEmptyFile(openedAt, this.#answeredAt);
  }
}

const probeCounts = new WeakMap<Cluster, { tick: number; count: number }>();

function mayProbe(cluster: Cluster): boolean {
  const tick = Math.floor(cluster.clock.now() / TICK_MS);
  const last = probeCounts.get(cluster);
  const count = last?.tick === tick ? last.count + 1 : 1;
  probeCounts.set(cluster, { tick, count });
  return count <= MAX_PROBES_PER_TICK;
}
