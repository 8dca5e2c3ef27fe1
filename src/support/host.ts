import type { Clock } from './clock.ts';
import { EXIT } from './exit-codes.ts';

/** The parts of `process` that `main` passes down. No other module uses `process`. */
export type Host = {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  env: Readonly<Record<string, string | undefined>>;
  platform: NodeJS.Platform;
  clock: Clock;
  /** Aborts with an `Interruption` on SIGINT or SIGTERM, or when stdout's pipe is closed. */
  signal: AbortSignal;
  /** Runs `restore` on any exit, including a crash. Returns a function that unregisters it. */
  onExit(restore: () => void): () => void;
  /** Calls `listener` on SIGTSTP. Returns a function that removes the listener. */
  onStopRequest(listener: () => void): () => void;
  /** Stops the process group as Ctrl-Z does, and resolves once the shell continues it. */
  stopUntilContinued(): Promise<void>;
};

export class Interruption extends Error {
  override readonly name = 'Interruption';
  readonly exitCode: number;

  constructor(what: string, exitCode: number) {
    super(what);
    this.exitCode = exitCode;
  }
}

/** Unlike a write that failed, this means that nobody wants the rest of the output. */
export class ReaderLeft extends Interruption {
  constructor() {
    super('the reader of stdout left', EXIT.brokenPipe);
  }
}
