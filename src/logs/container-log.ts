import { ApiError, hasCode, isTransient } from '../cluster/errors.ts';
import { backoffMs } from '../support/backoff.ts';
import { noteIgnored } from '../support/debug.ts';
import { explain } from '../support/errors.ts';
import { Semaphore } from '../support/semaphore.ts';
import type { Cursor } from './cursor.ts';
import { Delivery, type LogOutput } from './delivery.ts';
import { isLogNotFound, KubeletError } from './kubelet-error.ts';
import { LogReader, POLL_MS, type LogStart } from './log-reader.ts';
import type { LogSource } from './log-source.ts';
import { isConclusive } from './read-response.ts';
import { ReadRetry } from './read-retry.ts';

/** The pods of an array end together, and each reads its last seconds once more. */
const confirmingReads = new Semaphore(16);

/** Reads the log of one container instance to its end, through any number of broken streams. */
export class ContainerLog {
  readonly #source: LogSource;
  readonly #cursor: Cursor;
  readonly #output: LogOutput;
  readonly #delivery: Delivery;
  readonly #reader: LogReader;
  readonly #retry: ReadRetry;
  /** The node refused the last follow, so the next read is a plain one. */
  #mustPoll = false;
  #emptyReads = 0;

  constructor(source: LogSource, cursor: Cursor, start: LogStart, output: LogOutput) {
    this.#source = source;
    this.#cursor = cursor;
    this.#output = output;
    this.#delivery = new Delivery(source, cursor, output);
    this.#reader = new LogReader(source, cursor, start, this.#delivery, output);
    this.#retry = new ReadRetry(source, output, () => this.#delivery.bytes + this.#reader.cleanReads);
  }

  /** Resolves to whether the log was read to the container's end. */
  async read(signal: AbortSignal): Promise<boolean> {
    const wantsAll = this.#reader.startsAtBeginning;
    const openedAt = this.#source.cluster.now();
    for (;;) {
      const { isFinal, hasEnded } = this.#source;
      try {
        if (!isFinal) await this.#follow(signal);
        else if (await this.#readRest(hasEnded, signal)) {
          if (wantsAll) this.#delivery.checkBeginning(openedAt);
          return hasEnded;
        }
      } catch (error) {
        signal.throwIfAborted();
        noteIgnored(`read the log of ${this.#source.name}`, error);
        if (await this.#retry.wait(error, isFinal, signal)) continue;
        await this.#giveUp(error);
        return false;
      }
    }
  }

  async #follow(signal: AbortSignal): Promise<void> {
    if (this.#reader.startsAtEnd) return this.#reader.skipToEnd(signal);
    const follow = !this.#mustPoll;
    this.#mustPoll = false;
    const result = await this.#reader.read({ follow }, signal).catch((error: unknown) => {
      this.#mustPoll = follow && (error instanceof KubeletError || error instanceof ApiError);
      throw error;
    });
    this.#emptyReads = result.hasNewLines || result.durationMs > POLL_MS ? 0 : this.#emptyReads + 1;
    if (!this.#source.isFinal)
      await this.#source.becameFinal.wait(signal, follow ? backoffMs(this.#emptyReads, 2000) : POLL_MS);
  }

  /** Resolves to false where another read must confirm this one. */
  #readRest(hasEnded: boolean, signal: AbortSignal): Promise<boolean> {
    const previous = this.#reader.lastResult;
    const read = async (): Promise<boolean> => {
      const result = await this.#reader.read({ follow: false }, signal);
      if (!isConclusive(result, previous, hasEnded)) return false;
      // A rotation just after the last line leaves an empty file. A follow that reached the end has lost nothing to it.
      const isRotatedAfterEnd =
        result.linesBeforeAnchor === 0 && result.partialLine.length === 0 && this.#reader.hasFollowedToEnd;
      if (!isRotatedAfterEnd) await this.#delivery.send(this.#cursor.abandonAnchor());
      if (hasEnded) await this.#delivery.send((isRotatedAfterEnd ? (previous ?? result) : result).partialLine);
      return true;
    };
    return previous ? confirmingReads.run(read) : read();
  }

  async #giveUp(error: unknown): Promise<void> {
    // A missing permission is reported once for all logs, through `access`.
    if (hasCode(error, 403) && !error.isTransient) return;
    await this.#output.ready;
    if (this.#reader.hasFollowedToEnd && isLogNotFound(error))
      return this.#delivery.send(this.#reader.lastResult?.partialLine ?? Buffer.alloc(0));
    const cause = this.#source.isPodDeleted && isLogNotFound(error) ? 'the pod was deleted' : explain(error);
    const loss = this.#cursor.anchor ? 'the last lines may be missing' : 'the log is missing';
    this.#output.gap(`${loss}: ${cause}`, isTransient(error));
  }
}
