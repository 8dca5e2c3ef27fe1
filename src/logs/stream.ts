import { untilAborted } from '../support/abort.ts';
import type { LogLines } from '../support/log-lines.ts';
import { ContainerLog, type LogOutlet, type LogStart } from './container-log.ts';
import { Cursor } from './cursor.ts';
import { SavedLog, type SavedRun } from './log-dir.ts';
import { Recorder } from './recorder.ts';
import type { LogSource } from './source.ts';

export type LogListener = {
  start(run: SavedRun): void;
  lines(run: SavedRun, lines: LogLines): void | Promise<void>;
  preview(run: SavedRun, text: Buffer): void;
  gap(run: SavedRun, message: string, isOutOfReach?: boolean): void;
  notice(message: string): void;
  access(readable: boolean): void;
};

/** What the streams of one Job share. */
export type StreamContext = {
  job: { name: string; uid: string | null };
  logDir: string | undefined;
  listener: LogListener;
  signal: AbortSignal;
};

export type Place = {
  /** Resolves once the logs that must come before this one are printed. */
  turn: Promise<unknown>;
  /** Lets the logs behind this one go first. */
  giveWay(): void;
};

/** Prints one run of one container: what `--log-dir` has of it, then the rest from the cluster. */
export async function printStream(
  context: StreamContext,
  run: SavedRun,
  source: LogSource,
  start: LogStart,
  place: Place,
): Promise<void> {
  const { job, logDir, listener, signal } = context;
  const print = printerFor(context, run);
  const file = logDir === undefined ? undefined : new SavedLog(logDir, job.name, run);
  if (file?.exists) await place.turn.then(() => replay(file, print, file.note?.complete ?? false));
  if (file?.note?.complete) return;
  const cursor = new Cursor(file?.note?.anchor ?? undefined);
  const owner = { jobUid: job.uid ?? '', index: run.index, startedAt: source.instance.startedAt ?? null };
  const recorder =
    file && new Recorder(file, cursor, owner, (why) => listener.notice(`cannot save logs in ${logDir}: ${why}`));
  let hasTroubled = false;
  const outlet: LogOutlet = {
    turn: place.turn,
    deliver: (bytes) => print({ bytes: recorder?.record(bytes) ?? bytes, stamped: true }),
    preview: (text) => listener.preview(run, text),
    access: (readable) => listener.access(readable),
    gap(message, isOutOfReach) {
      recorder?.noteGap();
      listener.gap(run, message, isOutOfReach);
    },
    trouble(why) {
      if (!hasTroubled) listener.notice(`cannot read the log of ${run.pod}/${run.container} (${why}); trying again`);
      hasTroubled = true;
      place.giveWay();
    },
  };
  let isComplete = false;
  try {
    isComplete = await new ContainerLog(source, cursor, start, outlet).read(signal);
  } finally {
    recorder?.close(isComplete);
  }
}

/** Prints a log that only `--log-dir` still has. */
export function printSaved(context: StreamContext, logDir: string, run: SavedRun): Promise<void> {
  return replay(new SavedLog(logDir, context.job.name, run), printerFor(context, run), true);
}

async function replay(
  file: SavedLog,
  print: (lines: LogLines) => Promise<void> | void,
  isAllThereIs: boolean,
): Promise<void> {
  for await (const bytes of file.replay(isAllThereIs)) await print({ bytes, stamped: false });
}

function printerFor({ listener, signal }: StreamContext, run: SavedRun): (lines: LogLines) => Promise<void> | void {
  let hasStarted = false;
  return (lines) => {
    signal.throwIfAborted();
    if (lines.bytes.length === 0) return;
    if (!hasStarted) listener.start(run);
    hasStarted = true;
    const written = listener.lines(run, lines);
    if (written) return untilAborted(written, signal);
  };
}
