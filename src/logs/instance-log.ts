import type { LogOrigin } from '../events/events.ts';
import { untilAborted } from '../support/abort.ts';
import type { Anchor } from './lines/anchor.ts';
import { Cursor } from './lines/cursor.ts';
import { pathsOf } from './log-dir.ts';
import { ContainerLog } from './read/container-log.ts';
import type { LogOutput } from './read/log-output.ts';
import type { LogListener } from './log-listener.ts';
import type { LogStart } from './read/log-reader.ts';
import type { LogSource } from './read/log-source.ts';
import { Recorder } from './saved/recorder.ts';
import { loadPartialLine, replay, replayAll } from './saved/replay.ts';
import { SavedLog } from './saved/saved-log.ts';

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
    const printer = printerFor(this.#context, this.origin);
    const file = logDir === undefined ? undefined : openSaved(this.#context, logDir, this.origin);
    let replayedBytes = 0;
    if (file?.size !== undefined) {
      await order.ready;
      replayedBytes = await replay(file, file.metadata?.complete ? file.size : file.endOfWholeLines(), printer, signal);
      if (file.metadata?.complete && !file.hasFailed) return;
    }
    // Where the file could not be read up to its anchor, the cluster's log is read from the start.
    const resumed = file?.metadata && file.metadata.bytes <= replayedBytes ? file.metadata : undefined;
    const cursor = (this.#cursor = new Cursor({
      anchor: resumed?.anchor ?? undefined,
      startsAtTail: start.tailLines !== undefined,
      previousInstanceAnchor: () => this.#previous?.anchor,
    }));
    const savedPartialLine =
      file && resumed?.bytes === replayedBytes ? loadPartialLine(file, replayedBytes) : undefined;
    const identity = {
      jobUid: job.uid ?? '',
      index: this.origin.index,
      startedAt: this.source.instance.startedAt ?? null,
    };
    const recorder =
      file && new Recorder(file, { identity, resumed, replayedBytes, cursor, clock: this.source.cluster.clock });
    const output = this.#output(printer, recorder, order);
    let isComplete = false;
    try {
      isComplete = await new ContainerLog(this.source, { cursor, start, savedPartialLine, output, signal }).read();
    } finally {
      recorder?.close(isComplete);
    }
  }

  #output(printer: LinePrinter, recorder: Recorder | undefined, order: PrintOrder): LogOutput {
    const { listener } = this.#context;
    let hasReportedRetries = false;
    return {
      ready: order.ready,
      write: (lines, onWritten) => printer.write(recorder?.record(lines) ?? lines, onWritten),
      checkpoint: () => recorder?.checkpoint(),
      preview: (text) => listener.preview(this.origin, text),
      access: (readable) => listener.access(readable),
      gap(message) {
        recorder?.noteGap(message);
        printer.gap(message);
      },
      giveUp: (message, isTransient) => listener.gap(this.origin, message, isTransient),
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
  return replayAll(openSaved(context, logDir, origin), printerFor(context, origin), context.signal);
}

const openSaved = ({ job, listener }: LogContext, logDir: string, origin: LogOrigin): SavedLog =>
  new SavedLog(pathsOf(logDir, job.name, origin), (error) => listener.diskError(logDir, error));

type LinePrinter = Pick<LogOutput, 'write' | 'gap'>;

function printerFor({ listener, signal }: LogContext, origin: LogOrigin): LinePrinter {
  let hasStarted = false;
  return {
    gap: (message) => listener.gap(origin, message),
    write(lines, onWritten) {
      if (lines.bytes.length === 0) return onWritten?.();
      if (!hasStarted) listener.start(origin);
      hasStarted = true;
      const written = listener.lines(origin, lines);
      if (!written) return onWritten?.();
      return untilAborted(onWritten ? written.finally(onWritten) : written, signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
      });
    },
  };
}
