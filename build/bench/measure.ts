import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { median, residentMegabytes } from '../../test/support/memory.ts';
import type { Sandbox } from '../../test/support/sandbox.ts';
import { sha256 } from '../files.ts';

export type Command = [program: string, ...args: string[]];

/** Boils an output down to what every contender must agree on. */
export type Digest = (output: Buffer) => string;

export const sameBytes: Digest = sha256;
export const sameLines: Digest = (output) => sha256(output.toString().split('\n').sort().join('\n'));
export const sameMatches =
  (pattern: RegExp): Digest =>
  (output) =>
    [...new Set(output.toString().match(pattern))].sort().join();

/** The median milliseconds of each command, run in turns after one round to warm up. Their outputs must agree. */
export async function race(
  sandbox: Sandbox,
  commands: Record<string, Command>,
  rounds: number,
  digest: Digest,
): Promise<Record<string, number>> {
  const contenders = Object.entries(commands).map(([name, command]) => ({ name, command, times: [] as number[] }));
  const file = join(sandbox.dir, 'output');
  let agreed: string | undefined;
  for (let round = 0; round <= rounds; round++) {
    for (const { name, command, times } of round % 2 ? contenders.toReversed() : contenders) {
      const output = openSync(file, 'w');
      const { ms } = await launch(sandbox, command, output).finished;
      closeSync(output);
      if (round > 0) times.push(ms);
      const bytes = readFileSync(file);
      const found = digest(bytes);
      if (!found || bytes.length === 0 || found !== (agreed ??= found)) {
        throw new Error(`${name} printed something else than the others: ${bytes.subarray(0, 300)}`);
      }
    }
  }
  return Object.fromEntries(contenders.map(({ name, times }) => [name, median(times)]));
}

export type Launched = { child: ChildProcess; finished: Promise<{ ms: number; endedAt: number }> };

/** Starts a command, which must succeed. */
export function launch(sandbox: Sandbox, [program, ...args]: Command, stdout: number | 'pipe' | 'ignore'): Launched {
  const startedAt = performance.now();
  const child = spawn(program, args, { cwd: sandbox.dir, env: sandbox.env, stdio: ['ignore', stdout, 'pipe'] });
  sandbox.onClose(() => child.kill('SIGKILL'));
  const errors = text(child.stderr as NodeJS.ReadableStream);
  const finished = once(child, 'exit').then(async ([code]) => {
    const endedAt = performance.now();
    if (code !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${code}: ${(await errors).slice(-500)}`);
    return { ms: endedAt - startedAt, endedAt };
  });
  return { child, finished };
}

/** The highest resident MB of a process, read every 10 ms until it ends. */
export async function peakMemory(child: ChildProcess): Promise<number> {
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, residentMegabytes(child.pid, 'VmHWM'))), 10);
  await once(child, 'exit');
  clearInterval(timer);
  return peak;
}
