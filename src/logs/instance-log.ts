import type { LogOrigin } from '../events/events.ts';
import { untilAborted } from '../support/abort.ts';
import type { Clock } from '../support/clock.ts';
import type { LogLines } from '../support/log-lines.ts';
import { ContainerLog } from './container-log.ts';
import { Cursor, type Anchor } from './cursor.ts';
import type { LogOutput } from './delivery.ts';
import { SavedLog } from './log-dir.ts';
import type { LogListener } from './log-listener.ts';
import type { LogStart } from './log-reader.ts';
import type { LogSource } from './log-source.ts';
import { Recorder } from './recorder.ts';

/** What the logs of one Job share. */
export type LogContext = {
  job: { name: string; uid: string | null };
  logDir: string | undefined;
  listener: LogListener;
  signal: AbortSignal;
};

export type PrintOrder = {
  /** Resolves once the logs that must come before this one are printed. */
  ready: Promise<unknown>;
  /** Lets the logs that wait for this one go ahead. */
  unblockLater(): void;
};

/** Prints the log of one container instance: what `--log-dir` has of it, then the rest from the cluster. */
export class InstanceLog {
  readonly origin: LogOrigin;
  readonly source: LogSource;
  readonly #context: LogContext;
  readonly #previous: InstanceLog | undefined;
  #cursor: Cursor | undefined;

  /** `previous` is the log of the same container before its last restart. */
  constructor(context: LogContext, origin: LogOrigin, source: LogSource, previous: InstanceLog | undefined) {
    this.#context = context;
    this.origin = origin;
    this.source = source;
    this.#previous = previous;
  }

  /** The last line that was printed. */
  get anchor(): Anchor | undefined {
    return this.#cursor?.anchor;
  }

  async print(start: LogStart, order: PrintOrder): Promise<void> {
    const { job, logDir, signal } = this.#context;
    const print = printerFor(this.#context, this.origin);
    const file = logDir === undefined ? undefined : new SavedLog(logDir, job.name, this.origin);
    const isSavedWhole = file?.metadata?.complete ?? false;
    if (file?.exists) await order.ready.then(() => replay(file, print, isSavedWhole));
    if (isSavedWhole) return;
    const cursor = (this.#cursor = new Cursor({
      anchor: file?.metadata?.anchor ?? undefined,
      startsAtTail: start.tailLines !== undefined,
      previousInstanceAnchor: () => this.#previous?.anchor,
    }));
    const recorder = file && this.#recorderFor(file, cursor, this.source.cluster.clock);
    let isComplete = false;
    try {
      isComplete = await new ContainerLog(this.source, cursor, start, this.#output(print, recorder, order)).read(
        signal,
      );
    } finally {
      recorder?.close(isComplete);
    }
  }

  #recorderFor(file: SavedLog, cursor: Cursor, clock: Clock): Recorder {
    const { job, logDir, listener } = this.#context;
    const startedAt = this.source.instance.startedAt ?? null;
    const onFailure = (error: unknown): void => listener.diskError(logDir ?? '', error);
    return new Recorder(file, cursor, { jobUid: job.uid ?? '', index: this.origin.index, startedAt }, clock, onFailure);
  }

  #output(print: PrintLines, recorder: Recorder | undefined, order: PrintOrder): LogOutput {
    const { listener } = this.#context;
    let hasReportedRetries = false;
    return {
      ready: order.ready,
      write: (bytes) => print({ bytes: recorder?.record(bytes) ?? bytes, stamped: true }),
      preview: (text) => listener.preview(this.origin, text),
      access: (readable) => listener.access(readable),
      gap: (message, isTransient) => {
        recorder?.noteGap();
        listener.gap(this.origin, message, isTransient);
      },
      retrying: (cause) => {
        if (!hasReportedRetries) listener.notice(`cannot read the log of ${this.source.name} (${cause}); trying again`);
        hasReportedRetries = true;
        order.unblockLater();
      },
    };
  }
}

/** Prints a log that only `--log-dir` still has. */
export function printSaved(context: LogContext, logDir: string, origin: LogOrigin): Promise<void> {
  return replay(new SavedLog(logDir, context.job.name, origin), printerFor(context, origin), true);
}

type PrintLines = (lines: LogLines) => Promise<void> | void;

async function replay(file: SavedLog, print: PrintLines, includesPartialLine: boolean): Promise<void> {
  for await (const bytes of file.replay(includesPartialLine)) await print({ bytes, stamped: false });
}

function printerFor({ listener, signal }: LogContext, origin: LogOrigin): PrintLines {
  let hasStarted = false;
  return (lines) => {
    signal.throwIfAborted();
    if (lines.bytes.length === 0) return;
    if (!hasStarted) listener.start(origin);
    hasStarted = true;
    const written = listener.lines(origin, lines);
    if (written) return untilAborted(written, signal);
  };
}
