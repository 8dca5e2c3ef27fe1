import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { median, residentMegabytes } from '../../test/support/memory.ts';
import type { Sandbox } from '../../test/support/sandbox.ts';
import { sha256 } from '../files.ts';

export type Command = [program: string, ...args: string[]];

/** Reduces an output to the part that must be equal for all compared commands. */
export type Digest = (output: Buffer) => string;

export const sameBytes: Digest = sha256;
export const sameLines: Digest = (output) => sha256(output.toString().split('\n').sort().join('\n'));
export const sameMatches =
  (pattern: RegExp): Digest =>
  (output) =>
    [...new Set(output.toString().match(pattern))].sort().join();

/** Each command's median time in ms. They alternate, after one warm-up round, and their outputs must match. */
export async function compareTimes(
  sandbox: Sandbox,
  commands: Record<string, Command>,
  rounds: number,
  digest: Digest,
  { isSilent = false } = {},
): Promise<Record<string, number>> {
  const candidates = Object.entries(commands).map(([name, command]) => ({ name, command, times: [] as number[] }));
  const file = join(sandbox.dir, 'output');
  let expected: string | undefined;
  for (let round = 0; round <= rounds; round++) {
    for (const { name, command, times } of round % 2 ? candidates.toReversed() : candidates) {
      const output = openSync(file, 'w');
      const { ms } = await launch(sandbox, command, output).finished;
      closeSync(output);
      if (round > 0) times.push(ms);
      const bytes = readFileSync(file);
      const actual = digest(bytes);
      if (!actual || (bytes.length === 0) !== isSilent || actual !== (expected ??= actual)) {
        throw new Error(
          `The output of ${name} is empty, or differs from that of the other commands: ${bytes.subarray(0, 300)}`,
        );
      }
    }
  }
  return Object.fromEntries(candidates.map(({ name, times }) => [name, median(times)]));
}

export type LaunchedCommand = { child: ChildProcess; finished: Promise<{ ms: number; endedAt: number }> };

/** Starts a command, which must succeed. */
export function launch(
  sandbox: Sandbox,
  [program, ...args]: Command,
  stdout: number | 'pipe' | 'ignore',
): LaunchedCommand {
  const startedAt = performance.now();
  const child = spawn(program, args, { cwd: sandbox.dir, env: sandbox.env, stdio: ['ignore', stdout, 'pipe'] });
  sandbox.onClose(() => child.kill('SIGKILL'));
  const errors = text(child.stderr as NodeJS.ReadableStream);
  const finished = once(child, 'exit').then(async ([code]) => {
    const endedAt = performance.now();
    if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}: ${(await errors).slice(-500)}`);
    return { ms: endedAt - startedAt, endedAt };
  });
  return { child, finished };
}

/** The peak resident memory of a process in MB, sampled every 10 ms until it exits. */
export async function peakMemory(child: ChildProcess): Promise<number> {
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, residentMegabytes(child.pid, 'VmHWM'))), 10);
  await once(child, 'exit');
  clearInterval(timer);
  return peak;
}
