import { IdleTimeoutError, type LogQuery } from '../cluster/pod-log.ts';
import { AbortScope } from '../support/abort.ts';
import type { Cursor } from './cursor.ts';
import type { Delivery, LogOutput } from './delivery.ts';
import { isLogNotFound, KubeletError } from './kubelet-error.ts';
import type { LogSource } from './log-source.ts';
import { readResponse, type ReadResult } from './read-response.ts';
import { rotationStallCheck } from './rotation-stall.ts';

export const POLL_MS = 1000;

export type LogStart = Pick<LogQuery, 'sinceTime' | 'tailLines'>;

/** Makes one request for a log at a time, each from where the last one stopped. */
export class LogReader {
  readonly #source: LogSource;
  readonly #cursor: Cursor;
  readonly #delivery: Delivery;
  readonly #output: LogOutput;
  readonly #sinceTime: string | undefined;
  #tailLines: number | undefined;
  #lastResult: ReadResult | undefined;
  #cleanReads = 0;
  /** When the last follow ended cleanly, unless the network has failed since. */
  #followEndedAt: number | undefined;

  constructor(source: LogSource, cursor: Cursor, start: LogStart, delivery: Delivery, output: LogOutput) {
    this.#source = source;
    this.#cursor = cursor;
    this.#sinceTime = start.sinceTime;
    this.#tailLines = start.tailLines;
    this.#delivery = delivery;
    this.#output = output;
  }

  get startsAtBeginning(): boolean {
    return !this.#cursor.anchor && this.#sinceTime === undefined && this.#tailLines === undefined;
  }

  get startsAtEnd(): boolean {
    return this.#tailLines === 0;
  }

  /** Of the last read that ended without an error. */
  get lastResult(): ReadResult | undefined {
    return this.#lastResult;
  }

  get cleanReads(): number {
    return this.#cleanReads;
  }

  /** Whether a follow ended cleanly after the container had, and so brought the whole log. */
  get hasFollowedToEnd(): boolean {
    return this.#source.hadEndedBy(this.#followEndedAt);
  }

  /** `--tail=0` would leave nothing to resume from, so the last line is read and dropped. */
  async skipToEnd(signal: AbortSignal): Promise<void> {
    const chunks = await this.#source.open({ tailLines: 1 }, signal);
    const discard = { write() {}, preview() {} };
    const { partialLine } = await readResponse(chunks, this.#cursor, discard, this.#source.cluster.clock);
    this.#tailLines = partialLine.length > 0 ? 1 : undefined;
  }

  async read({ follow }: { follow: boolean }, signal: AbortSignal): Promise<ReadResult> {
    const result = await this.#request(follow, signal).catch((error: unknown) => {
      if (!isLogNotFound(error)) this.#followEndedAt = undefined;
      throw error;
    });
    const now = this.#source.cluster.now();
    if (result.kubeletError !== undefined) {
      // A follow ends this way when it has read all of a container, and the container is then removed.
      if (follow && /rpc error: code = NotFound/.test(result.kubeletError)) this.#followEndedAt = now;
      else if (result.hasNewLines) this.#followEndedAt = undefined;
      throw new KubeletError(result.kubeletError);
    }
    if (follow) this.#followEndedAt = now;
    else if (!this.#source.isFinal) this.#followEndedAt = undefined;
    this.#cleanReads++;
    return (this.#lastResult = result);
  }

  async #request(follow: boolean, signal: AbortSignal): Promise<ReadResult> {
    const source = this.#source;
    const { clock } = source.cluster;
    const scope = new AbortScope(signal);
    // A follow of a container that has ended is left to end by itself, since it may be behind by more than a rotation.
    const abortIfStillRunning = (): unknown =>
      source.isFinal && !source.hasEnded && scope.abort(new IdleTimeoutError());
    if (follow) source.becameFinal.wait(scope.signal).then(abortIfStillRunning, () => {});
    let openedAt: number | undefined;
    try {
      const resumeTime = this.#cursor.beginRead();
      const chunks = await source.open(
        { follow, sinceTime: resumeTime ?? this.#sinceTime, tailLines: resumeTime ? undefined : this.#tailLines },
        scope.signal,
        rotationStallCheck(source.cluster, this.#delivery, signal),
      );
      openedAt = clock.now();
      this.#output.access(true);
      await this.#output.ready;
      this.#cursor.skipPreviousInstance();
      const write = (lines: Buffer): Promise<void> | void => this.#delivery.send(lines);
      return await readResponse(chunks, this.#cursor, { write, preview: (text) => this.#output.preview(text) }, clock);
    } finally {
      // A stream that stays silent had no tail to send, and the same --tail would skip what is written meanwhile.
      if (follow && openedAt !== undefined && clock.now() - openedAt > POLL_MS) this.#tailLines = undefined;
      scope.close();
    }
  }
}
