import type { LineBuffer } from '../lines/line-buffer.ts';
import type { ResendRisk } from '../lines/resent-files.ts';
import type { LogSource } from '../read/log-source.ts';
import { FileHistory, type SkipVerdict } from './file-history.ts';
import { FileProber } from './file-prober.ts';

/** Lines that arrive this long after they were written have been waiting somewhere. */
const LAG_MS = 2000;
/** The kubelet falls behind only once the buffers between it and kjob are full, and they hold more than this. */
const MIN_BACKLOG_BYTES = 128 * 1024;
/** The kubelet rotates at 10 MiB by default. */
const ROTATABLE_BYTES = 4 * 1024 * 1024;
const MIN_SPANNING_BYTES = 1024 * 1024;
const STALL_MS = 5000;
/** The pod's status shows a container's end this long after its follow has ended, at most. */
const STATUS_LAG_MS = 3000;

/**
 * Decides whether a follow has missed a log file, whatever held it up. The kubelet can only have skipped one if the
 * lines before the jump arrived late, so a Job that was merely quiet raises no suspicion.
 */
export class SkipDetector {
  readonly #source: LogSource;
  readonly #signal: AbortSignal;
  readonly #history = new FileHistory();
  readonly #prober: FileProber;
  /** How far the node's clock is known to be ahead of the API server's. */
  #nodeAheadMs = 0;
  #followOpenedAt = Infinity;
  #isFollowing = false;
  #isBlocked = false;
  #wasFarBehind = false;
  #newestTime = -Infinity;
  #receivedAt = -Infinity;
  /** The bytes that have arrived late, since the last line that was on time. */
  #backlogBytes = 0;
  /** Unseen bytes before the first read count as enough to rotate. */
  #fileBytes: number;
  /** When follows ended cleanly: the first time, and the last unless the network has failed since. */
  #firstEndAt: number | undefined;
  #lastEndAt: number | undefined;

  constructor(source: LogSource, { startsAtBeginning }: { startsAtBeginning: boolean }, signal: AbortSignal) {
    this.#source = source;
    this.#signal = signal;
    this.#fileBytes = startsAtBeginning ? 0 : ROTATABLE_BYTES;
    const isLagging = (): boolean => this.#isLagging;
    const follow = { now: () => this.now(), isLagging, isBlocked: () => this.#isBlocked };
    this.#prober = new FileProber(source, this.#history, follow, signal);
  }

  /** The time on the node. */
  now(): number {
    return this.#source.cluster.now() + this.#nodeAheadMs;
  }

  get newestTime(): number {
    return this.#newestTime;
  }

  get isBehind(): boolean {
    return this.#backlogBytes >= MIN_BACKLOG_BYTES;
  }

  /** Undefined unless this follow may have been behind by two rotations. */
  get resendRisk(): ResendRisk {
    if (!this.#isFollowing || !this.#wasFarBehind) return undefined;
    return this.#fileBytes >= ROTATABLE_BYTES ? 'large' : 'small';
  }

  /** Whether a follow ended cleanly after the container had, and so reached the end of its file. */
  get hasFollowedToEnd(): boolean {
    return this.#source.hadEndedBy(this.#lastEndAt);
  }

  /** Whether a jump to this time can hide a file: only a follow moves on to another, and only once it is open. */
  canHideFile(time: number): boolean {
    return this.#isFollowing && time - this.#readUpTo > LAG_MS;
  }

  /** `requestedAt` is on the cluster's clock. The response may be seen much later, if the process is stopped. */
  beginFollow(requestedAt: number): void {
    this.#followOpenedAt = requestedAt + this.#nodeAheadMs;
    this.#isFollowing = true;
  }

  endRead(): void {
    this.#isFollowing = this.#wasFarBehind = false;
    this.#prober.pause();
  }

  noteCleanEnd(): void {
    this.#lastEndAt = this.#source.cluster.now();
    this.#firstEndAt ??= this.#lastEndAt;
  }

  forgetCleanEnd(): void {
    this.#lastEndAt = undefined;
  }

  noteChunk(bytes: number, isInLongLine: boolean): void {
    if (this.#isFollowing) this.#prober.noteChunk(bytes, isInLongLine);
  }

  noteBlocked(isBlocked: boolean): void {
    this.#isBlocked = isBlocked;
  }

  /** Takes lines with no jump among them, by their size and newest time. */
  noteLines(bytes: number, time: number): void {
    this.#nodeAheadMs += Math.max(0, time - this.now());
    this.#newestTime = Math.max(this.#newestTime, time);
    this.#receivedAt = this.now();
    this.#backlogBytes = this.#receivedAt - this.#readUpTo > LAG_MS ? this.#backlogBytes + bytes : 0;
    this.#fileBytes += bytes;
    this.#wasFarBehind ||= this.isBehind && this.#receivedAt - this.#readUpTo > STALL_MS;
  }

  /** A long line can span files, whose beginnings are then found by their text. Call it after `noteLines`. */
  async noteLongLine(text: LineBuffer): Promise<void> {
    // If the timer of the prober was held up, its last answer may be older than the line's last file.
    if (this.isBehind && text.length >= MIN_SPANNING_BYTES) await this.#prober.probeNow({ withText: true });
    this.markReceived(text);
  }

  markReceived(text: LineBuffer): void {
    // The files come in order, so each search goes on from the last.
    let from = 0;
    this.#history.markReceived(this.#newestTime, (start) => {
      const [found] = text.find(start, from);
      from = found ?? from;
      return found !== undefined;
    });
  }

  /** Judges a jump from the newest line to `time`; Infinity stands for the end of the log. */
  async checkJump(time: number): Promise<SkipVerdict> {
    const goneBy = Math.min(this.#receivedAt, this.#source.endedAt ?? Infinity);
    const judge = (): SkipVerdict => this.#history.judge(this.#readUpTo, time, goneBy);
    if (!this.isBehind || !(judge() || this.#history.hasUnreadFileAfter(this.#readUpTo))) return undefined;
    if (judge() !== 'certain') await this.#prober.probeNow();
    return this.#mayHaveRotated ? judge() : undefined;
  }

  /** Judges a read that began in a later file, at `time`. It lost nothing if a follow had finished the file before. */
  async checkLaterFile(time: number): Promise<SkipVerdict> {
    const source = this.#source;
    // The container may just have ended. The wait is over at once on an abort, which the read then reports.
    if (this.#lastEndAt !== undefined && !source.isFinal)
      await source.becameFinal.wait(this.#signal, STATUS_LAG_MS).catch(() => {});
    // A proxy that has ended one follow early may have ended the last one early too.
    if (!source.hasEnded || !this.hasFollowedToEnd || !source.hadEndedBy(this.#firstEndAt)) return 'possible';
    await this.#prober.probeNow();
    return this.#history.judge(this.#readUpTo, time, Infinity);
  }

  /** For a log that was removed: a follow ends with its file once the container has ended, even if a newer one exists. */
  mayHaveEndedInOldFile(): boolean {
    if (!this.isBehind) return false;
    if (this.#history.hasUnreadFileAfter(this.#readUpTo)) return true;
    const endedAt = Math.min(this.#receivedAt, this.#source.endedAt ?? Infinity);
    return this.#mayHaveRotated && !this.#history.wasObservedAt(endedAt - STALL_MS);
  }

  /** The kubelet watches for a rotation only once it has caught up. After an earlier one, its follow stays silent. */
  isStalled(silentMs: number): boolean {
    const { answeredAt } = this.#prober;
    return (
      silentMs >= STALL_MS &&
      (this.isBehind || this.#isJustOpened) &&
      answeredAt > Math.max(this.#receivedAt, this.#followOpenedAt) &&
      this.now() - answeredAt > LAG_MS &&
      this.#history.hasUnreadFileAfter(this.#newestTime)
    );
  }

  /** The follow's file was the current one at this time. */
  get #readUpTo(): number {
    return Math.max(this.#newestTime, this.#followOpenedAt);
  }

  /** Whether all lines so far came in the first moments of the follow, so that it may never have caught up. */
  get #isJustOpened(): boolean {
    return this.#receivedAt - this.#followOpenedAt < STALL_MS;
  }

  get #isLagging(): boolean {
    const mayHaveMore = this.#backlogBytes > 0 || this.#isBlocked || this.#isJustOpened;
    return mayHaveMore && this.now() - this.#readUpTo > LAG_MS;
  }

  get #mayHaveRotated(): boolean {
    return this.#fileBytes >= ROTATABLE_BYTES || this.#history.hasRotatedAfter(this.#readUpTo);
  }
}
