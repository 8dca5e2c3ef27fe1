import type { Program } from '../cli/program.ts';
import { runProgram } from '../cli/run-program.ts';
import { ContactLost } from '../connection/contact.ts';
import { Console } from '../output/console.ts';
import type { Host } from '../support/host.ts';
import { App } from './app.ts';
import { CATALOG } from './catalog.ts';
import { GLOBAL_FLAGS } from './global-flags.ts';

/** Runs `kubectl kjob ARGS...` and resolves to its exit code. */
export function runCommandLine(args: readonly string[], host: Host, version: string): Promise<number> {
  const program: Program<typeof GLOBAL_FLAGS, App> = {
    name: 'kubectl kjob',
    summary: 'Run a Kubernetes Job, see why it waits, get every log line once, and exit with its true result.',
    globalFlags: GLOBAL_FLAGS,
    globalFlagExamples: '-n and --context',
    catalog: CATALOG,
    createContext: (flags) => new App(host, flags, version),
    printError: (message) => new Console(host, { quiet: false, color: 'auto' }).error(message),
    isContactLost: (error) => error instanceof ContactLost,
    async listNames(resource, flags, signal) {
      const { listNames } = await import('./list-names.ts');
      const app = new App({ ...host, signal }, { ...flags, quiet: true, verbose: false }, version);
      return listNames(app, resource).finally(() => app.close());
    },
  };
  return runProgram(program, args, host);
}
