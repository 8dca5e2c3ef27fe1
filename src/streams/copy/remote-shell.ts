import { PassThrough, Writable } from 'node:stream';
import type { Cluster } from '../../cluster/cluster.ts';
import { STOP_CODES } from '../../objects/pod.ts';
import { backoffMs } from '../../support/backoff.ts';
import type { InputChunks } from '../channel-socket.ts';
import { ConnectionBroken, PodUnreachable } from '../errors.ts';
import { execInContainer } from '../exec.ts';
import type { ContainerRef } from '../protocol.ts';
import { CopyBroken, notStarted, outputLost, remoteError } from './remote-errors.ts';

/** In a row, with nothing gained in between. An outage of the API server counts once. */
const MAX_BREAKS = 6;
/** A disk can stall an upload for a while, and that looks the same as a dead link. */
const MAX_HELD_BACK_MS = 48_000;
const MAX_STDERR_BYTES = 64 * 1024;

/** The cluster's side of a copy. */
export type RemoteSide = {
  container: ContainerRef;
  /** The container to go on in after a break. Rejects if the files are out of reach for good. */
  findAgain(signal: AbortSignal): Promise<ContainerRef>;
  /** A path as the user would write it, such as `job/train:/out`. */
  display(path: string): string;
  /** The next step when the container's user may not use a path. */
  whenDenied: string;
  /** The next step when the image lacks a program. */
  whenToolMissing: string;
};

export type ScriptOptions = {
  /** The script must stop reading by itself. Without this, its stdin stays open until the connection ends. */
  stdin?: InputChunks;
  /** May throw, which ends the run with that error. */
  onOutput?: (chunk: Buffer) => void;
  /** Instead of `onOutput`, for a reader that must hold the script back. */
  stdout?: Writable;
};
export type ScriptResult = { code: number; stderr: string };

/** Runs the scripts of one copy. */
export class RemoteShell {
  readonly side: RemoteSide;
  readonly #cluster: Cluster;
  readonly #onBreak: (message: string) => void;
  #container: ContainerRef;

  constructor(cluster: Cluster, side: RemoteSide, onBreak: (message: string) => void) {
    this.side = side;
    this.#cluster = cluster;
    this.#onBreak = onBreak;
    this.#container = side.container;
  }

  /** Once. Rejects with `ConnectionBroken` unless the script is seen to exit by itself. */
  async run(script: string, args: string[], options: ScriptOptions, signal: AbortSignal): Promise<ScriptResult> {
    const errors: Buffer[] = [];
    let errorBytes = 0;
    const stderr = writableFor((chunk) => (errorBytes += chunk.length) <= MAX_STDERR_BYTES && errors.push(chunk));
    const stdout = options.stdout ?? writableFor((chunk) => options.onOutput?.(chunk));
    // The messages of the tools are matched below, and bytes of names must pass through unchanged.
    const command = ['sh', '-c', `export LC_ALL=C\n${script}`, 'kjob-cp', ...args];
    const exec = {
      command,
      stdin: options.stdin ?? new PassThrough(),
      stdinHasLength: true,
      maxHeldBackMs: MAX_HELD_BACK_MS,
      stdout,
      stderr,
    };
    const end = await execInContainer(this.#cluster, this.#container, exec, signal);
    if (end.kind === 'notStarted') throw notStarted(end.message, this.side) ?? new ConnectionBroken(end.message);
    if (end.kind === 'unknown') throw new ConnectionBroken(end.message);
    if (STOP_CODES.includes(end.code)) throw new ConnectionBroken('the copy was killed in the pod');
    const more = errorBytes > MAX_STDERR_BYTES ? '\nand more errors' : '';
    return { code: end.code, stderr: Buffer.concat(errors).toString() + more };
  }

  /** For a script that is safe to repeat, and always prints. Resolves to its output. `action` reads like "read job/train:/out". */
  ask(script: string, args: string[], action: string, signal: AbortSignal): Promise<string> {
    return this.retry(async () => {
      const chunks: Buffer[] = [];
      this.check(await this.run(script, args, { onOutput: (chunk) => chunks.push(chunk) }, signal), action);
      if (chunks.length === 0) throw outputLost();
      return Buffer.concat(chunks).toString();
    }, signal);
  }

  check({ code, stderr }: ScriptResult, action: string): void {
    if (code !== 0) throw remoteError(stderr || `exit code ${code}`, action, this.side);
  }

  /** Repeats the attempt after each break. While `gained` keeps changing, there is no limit. */
  async retry<T>(attempt: () => Promise<T>, signal: AbortSignal, gained: () => number = () => 0): Promise<T> {
    for (let breaks = 0; ;) {
      const before = gained();
      try {
        return await attempt();
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof ConnectionBroken || error instanceof PodUnreachable)) throw error;
        breaks = gained() === before ? breaks + 1 : 1;
        if (breaks === MAX_BREAKS) throw new CopyBroken(error);
        // A pod that is ending takes a moment to say so.
        await this.#cluster.clock.sleep(backoffMs(breaks + 1), signal);
        this.#container = await this.side.findAgain(signal);
        this.#onBreak(error.message);
      }
    }
  }
}

function writableFor(consume: (chunk: Buffer) => unknown): Writable {
  const write = (chunk: Buffer, _encoding: unknown, done: (error?: Error) => void): void => {
    try {
      consume(chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
  // The error also reaches the caller of `write`.
  return new Writable({ write, highWaterMark: 2 ** 20 }).on('error', () => {});
}
