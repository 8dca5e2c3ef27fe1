import { IdleTimeoutError, type LogQuery } from '../../cluster/pod-log.ts';
import { AbortScope } from '../../support/abort.ts';
import { isLogNotFound, KubeletError } from '../kubelet-error.ts';
import type { Cursor } from '../lines/cursor.ts';
import { PIECE_BYTES } from '../lines/inner-timestamps.ts';
import { LineJoiner, type LineSink } from '../lines/line-joiner.ts';
import { ResponseParser, type ParseResult } from '../lines/response-parser.ts';
import { rotationStallCheck } from '../rotation/old-kubelet-stall.ts';
import type { SkipDetector } from '../rotation/skip-detector.ts';
import type { LogWriter } from './log-writer.ts';
import type { LogOutput } from './log-output.ts';
import type { LogRange, LogSource } from './log-source.ts';
import type { TimestampFixer } from './timestamp-fixer.ts';

export const POLL_MS = 1000;

export type LogStart = Pick<LogQuery, 'sinceTime' | 'tailLines'>;
export type ReadResult = ParseResult & { durationMs: number };

/** The stages that a log's bytes pass through, in order. They keep their state from one read to the next. */
export type LogPipeline = {
  source: LogSource;
  timestamps: TimestampFixer;
  cursor: Cursor;
  joiner: LineJoiner;
  skips: SkipDetector;
  writer: LogWriter;
  output: LogOutput;
};

const DISCARD: LineSink = {
  lines() {},
  async lineBegins() {},
  async line() {},
  async gap() {},
  now: () => 0,
  isBehind: false,
};

/** Makes one request for a log at a time, each from where the last one stopped. */
export class LogReader {
  readonly #pipeline: LogPipeline;
  readonly #sinceTime: string | undefined;
  #tailLines: number | undefined;
  #lastResult: ReadResult | undefined;
  #cleanReads = 0;
  #firstLineReadAt: number | undefined;

  constructor(pipeline: LogPipeline, start: LogStart) {
    this.#pipeline = pipeline;
    this.#sinceTime = start.sinceTime;
    this.#tailLines = start.tailLines;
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

  /** When the read that brought the first bytes was requested, on the cluster's clock. */
  get firstLineReadAt(): number | undefined {
    return this.#firstLineReadAt;
  }

  /** `--tail=0` would leave nothing to resume from, so the last line is read and dropped. */
  async skipToEnd(signal: AbortSignal): Promise<void> {
    const { source, timestamps, cursor } = this.#pipeline;
    const scope = new AbortScope(signal);
    const joiner = new LineJoiner(DISCARD);
    try {
      const range = this.#range(false, 1);
      const parser = new ResponseParser(cursor, joiner, DISCARD);
      const chunks = await timestamps.fix(await source.open(range, scope.signal), range, scope.signal, {
        isDiscarded: true,
      });
      for await (const chunk of chunks) await parser.push(chunk);
      this.#tailLines = (await parser.end({ isCut: false })).unfinishedBytes > 0 ? 1 : undefined;
    } finally {
      scope.close();
      await joiner.close();
    }
  }

  async read({ follow }: { follow: boolean }, signal: AbortSignal): Promise<ReadResult> {
    const { source, skips } = this.#pipeline;
    const result = await this.#request(follow, signal).catch((error: unknown) => {
      if (!isLogNotFound(error)) skips.forgetCleanEnd();
      throw error;
    });
    const { kubeletError, linesBeforeAnchor, isUnfinishedNew } = result;
    // NotFound is how a follow ends that has read its file, when the container is then removed.
    if (follow && (kubeletError === undefined || /rpc error: code = NotFound/.test(kubeletError))) {
      if (linesBeforeAnchor === undefined || isUnfinishedNew) skips.noteCleanEnd();
    } else if (kubeletError === undefined ? !source.isFinal : result.hasNewLines) skips.forgetCleanEnd();
    if (kubeletError !== undefined) throw new KubeletError(kubeletError);
    this.#cleanReads++;
    return (this.#lastResult = result);
  }

  #range(follow: boolean, tailLines: number | undefined): LogRange {
    const { cursor, timestamps } = this.#pipeline;
    const resumeTime = cursor.beginRead();
    const sinceTime = this.#sinceTime;
    if (timestamps.usesLineNumbers) return { follow, sinceTime };
    if (resumeTime === undefined) return { follow, sinceTime, tailLines };
    return { follow, sinceTime: sinceTime && Date.parse(sinceTime) >= Date.parse(resumeTime) ? sinceTime : resumeTime };
  }

  async #request(follow: boolean, signal: AbortSignal): Promise<ReadResult> {
    const { source, timestamps, cursor, joiner, skips, writer, output } = this.#pipeline;
    const { clock } = source.cluster;
    const scope = new AbortScope(signal);
    // A follow of a container that has ended is left to end by itself, since it may be behind by more than a rotation.
    const abortIfStillRunning = (): unknown =>
      source.isFinal && !source.hasEnded && scope.abort(new IdleTimeoutError());
    if (follow) source.becameFinal.wait(scope.signal).then(abortIfStillRunning, () => {});
    const parser = new ResponseParser(cursor, joiner, writer);
    const isStalledOnOldKubelet = rotationStallCheck(source.cluster, writer, signal);
    const isStalled = (silentMs: number): boolean =>
      isStalledOnOldKubelet(silentMs) || (parser.unfinishedBytes < PIECE_BYTES && skips.isStalled(silentMs));
    let openedAt: number | undefined;
    try {
      const range = this.#range(follow, this.#tailLines);
      const requestedAt = source.cluster.now();
      const chunks = await source.open(range, scope.signal, isStalled);
      openedAt = clock.now();
      if (follow) skips.beginFollow(requestedAt);
      output.access(true);
      await output.ready;
      cursor.skipPreviousInstance();
      const startedAt = clock.now();
      await this.#consume(await timestamps.fix(chunks, range, scope.signal), parser, requestedAt, signal);
      return { ...(await parser.end({ isCut: false })), durationMs: clock.now() - startedAt };
    } catch (error) {
      if (openedAt !== undefined) await parser.end({ isCut: true });
      throw error;
    } finally {
      // A stream that stays silent had no tail to send, and the same --tail would skip what is written meanwhile.
      if (follow && openedAt !== undefined && clock.now() - openedAt > POLL_MS && this.#firstLineReadAt === undefined)
        this.#tailLines = undefined;
      skips.endRead();
      scope.close();
    }
  }

  async #consume(
    chunks: AsyncIterable<Buffer>,
    parser: ResponseParser,
    requestedAt: number,
    signal: AbortSignal,
  ): Promise<void> {
    const { timestamps, cursor, skips, output } = this.#pipeline;
    for await (const chunk of chunks) {
      this.#firstLineReadAt ??= requestedAt;
      cursor.expectResentFiles(skips.resendRisk);
      const written = parser.push(chunk);
      if (!timestamps.usesLineNumbers) skips.noteChunk(chunk.length, parser.unfinishedBytes >= PIECE_BYTES);
      await written;
      output.checkpoint();
      signal.throwIfAborted();
      const preview = parser.preview(chunk);
      if (preview) output.preview(preview);
    }
  }
}
