import pkg from '../package.json' with { type: 'json' };
import { Clock } from './support/clock.ts';
import { EXIT } from './support/exit-codes.ts';
import { Interruption, type Host } from './support/host.ts';

/** After Ctrl-C, a reader that takes nothing more does not hold the exit up. */
const INTERRUPTED_DRAIN_MS = 1000;
const HANG_UP = 129;

const interruption = new AbortController();
const args = process.argv.slice(2);

if (args.length === 1 && args[0] === '--version') process.stdout.write(`kubectl-kjob ${pkg.version}\n`);
else main().catch(crash);

async function main(): Promise<void> {
  const host = makeHost();
  const { runCommandLine } = await import('./commands/command-line.ts');
  const code = await runCommandLine(args, host, pkg.version);
  await drain(host.stdout);
  await drain(host.stderr);
  const reason = interruption.signal.reason as Interruption | undefined;
  // Output that was not read is no success, however the Job ended.
  process.exit(reason?.exitCode === EXIT.brokenPipe ? EXIT.brokenPipe : code);
}

function makeHost(): Host {
  const { stdout, stderr } = process;
  const interrupt = (what: string, exitCode: number): void => interruption.abort(new Interruption(what, exitCode));
  process.on('SIGINT', () =>
    interruption.signal.aborted ? process.exit(EXIT.interrupted) : interrupt('interrupted', EXIT.interrupted),
  );
  process.on('SIGTERM', () => interrupt('terminated', EXIT.terminated));
  // Node undoes nohup's ignoring of the signal. A lost terminal is no wish to delete anything, even with --rm.
  process.on('SIGHUP', () => (stdout.isTTY || stderr.isTTY) && process.exit(HANG_UP));
  stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    interrupt(
      code === 'EPIPE' || code === 'ECONNRESET' ? 'the reader of stdout left' : `cannot write to stdout: ${message}`,
      EXIT.brokenPipe,
    );
  });
  stderr.on('error', () => {});
  process.on('uncaughtException', crash);
  return {
    get stdin() {
      return process.stdin;
    },
    stdout,
    stderr,
    env: process.env,
    platform: process.platform,
    clock: new Clock(),
    signal: interruption.signal,
    onExit(restore) {
      process.on('exit', restore);
      return () => process.off('exit', restore);
    },
    onStopRequest(listener) {
      if (process.platform !== 'win32') process.on('SIGTSTP', listener);
      return () => process.off('SIGTSTP', listener);
    },
    stopUntilContinued,
  };
}

/** SIGTSTP rather than SIGSTOP: the kernel ignores it where no shell could continue us. */
async function stopUntilContinued(): Promise<void> {
  const listeners = process.listeners('SIGTSTP');
  process.removeAllListeners('SIGTSTP');
  process.kill(0, 'SIGTSTP');
  await new Promise((resolve) => setTimeout(resolve, 50));
  for (const listener of listeners) process.on('SIGTSTP', listener);
}

function drain(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((resolve) => {
    const giveUpSoon = (): unknown => setTimeout(resolve, INTERRUPTED_DRAIN_MS);
    if (interruption.signal.aborted) giveUpSoon();
    else interruption.signal.addEventListener('abort', giveUpSoon);
    // A failed write is reported a tick after its callback.
    if (stream.writableLength === 0) setImmediate(resolve);
    else stream.write('', () => setImmediate(resolve));
  });
}

/** A Job may be running, so the outcome is unknown. The message is written last, once the terminal is restored. */
function crash(error: unknown): never {
  const detail = error instanceof Error ? (process.env['KJOB_DEBUG'] ? error.stack : error.message) : String(error);
  process.on('exit', () => process.stderr.write(`kjob: internal error: ${detail}. KJOB_DEBUG=1 shows where.\n`));
  process.exit(EXIT.unknown);
}
