import type { Clock } from './clock.ts';

/** What `main` lends of its process. Nothing else touches `process`. */
export type Host = {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  env: Readonly<Record<string, string | undefined>>;
  platform: NodeJS.Platform;
  clock: Clock;
  /** Aborts with an `Interruption` on SIGINT or SIGTERM, or when the reader of stdout leaves. */
  signal: AbortSignal;
  /** Runs `restore` however the process exits, a crash included. Returns a function that withdraws it. */
  onExit(restore: () => void): () => void;
  /** Calls `listener` when the process is sent SIGTSTP. Returns a function that withdraws it. */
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
