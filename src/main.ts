import pkg from '../package.json' with { type: 'json' };
import { Clock } from './support/clock.ts';
import { EXIT } from './support/exit-codes.ts';
import { Interruption, ReaderLeft, type Host } from './support/host.ts';

/** After Ctrl-C, how long to wait for a stalled reader of stdout or stderr before exiting. */
const INTERRUPTED_DRAIN_MS = 1000;
const SIGHUP_EXIT_CODE = 129;
const SIGQUIT_EXIT_CODE = 131;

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
  // If output was lost, the exit code says so, however the Job ended.
  process.exit(reason?.exitCode === EXIT.brokenPipe ? EXIT.brokenPipe : code);
}

function makeHost(): Host {
  const { stdout, stderr } = process;
  const interrupt = (message: string, exitCode: number): void =>
    interruption.abort(new Interruption(message, exitCode));
  process.on('SIGINT', () =>
    interruption.signal.aborted ? process.exit(EXIT.interrupted) : interrupt('interrupted', EXIT.interrupted),
  );
  process.on('SIGTERM', () => interrupt('terminated', EXIT.terminated));
  // Node resets SIGHUP at start-up even under nohup, so ignore it unless output goes to a terminal.
  // Exit without clean-up: losing the terminal must not delete the Job, even with --rm.
  process.on('SIGHUP', () => (stdout.isTTY || stderr.isTTY) && process.exit(SIGHUP_EXIT_CODE));
  stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE' || code === 'ECONNRESET') interruption.abort(new ReaderLeft());
    else interrupt(`cannot write to stdout: ${message}`, EXIT.brokenPipe);
  });
  // There is nowhere left to report this.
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
      // By default SIGQUIT ends the process with no exit event.
      const quit = (): never => process.exit(SIGQUIT_EXIT_CODE);
      process.on('exit', restore).on('SIGQUIT', quit);
      return () => process.off('exit', restore).off('SIGQUIT', quit);
    },
    onStopRequest(listener) {
      if (process.platform !== 'win32') process.on('SIGTSTP', listener);
      return () => process.off('SIGTSTP', listener);
    },
    stopUntilContinued,
  };
}

/** SIGTSTP rather than SIGSTOP: the kernel ignores it in an orphaned process group, which no shell could continue. */
async function stopUntilContinued(): Promise<void> {
  const listeners = process.listeners('SIGTSTP');
  process.removeAllListeners('SIGTSTP');
  process.kill(0, 'SIGTSTP');
  await new Promise((resolve) => setTimeout(resolve, 50));
  for (const listener of listeners) process.on('SIGTSTP', listener);
}

function drain(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((resolve) => {
    const startTimeout = (): unknown => setTimeout(resolve, INTERRUPTED_DRAIN_MS);
    if (interruption.signal.aborted) startTimeout();
    else interruption.signal.addEventListener('abort', startTimeout);
    // A failed write is reported a tick after its callback.
    if (stream.writableLength === 0) setImmediate(resolve);
    else stream.write('', () => setImmediate(resolve));
  });
}

/** A Job may be running, so the outcome is unknown. The message is written last, once the terminal is restored. */
function crash(error: unknown): never {
  const detail = error instanceof Error ? (process.env['KJOB_DEBUG'] ? error.stack : error.message) : String(error);
  process.on('exit', () =>
    process.stderr.write(`kjob: internal error: ${detail}. Set KJOB_DEBUG=1 for a stack trace.\n`),
  );
  process.exit(EXIT.unknown);
}
