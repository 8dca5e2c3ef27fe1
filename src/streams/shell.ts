import { Writable } from 'node:stream';
import type { Cluster } from '../cluster/cluster.ts';
import { SHELL_COMMAND } from '../objects/terminal.ts';
import { AbortScope } from '../support/abort.ts';
import type { Host } from '../support/host.ts';
import { execInContainer } from './exec.ts';
import type { CommandEnd, ContainerRef, TerminalSizes } from './protocol.ts';
import { LocalTerminal, type LocalTerminalOptions } from './terminal/local-terminal.ts';

/** Runs bash, or else sh, on the host's terminal, which nothing else may use meanwhile. */
export function openShell(
  cluster: Cluster,
  container: ContainerRef,
  host: Host,
  signal: AbortSignal,
): Promise<CommandEnd> {
  return execOnTerminal(cluster, container, SHELL_COMMAND, { host, readsKeys: true }, signal);
}

export async function execOnTerminal(
  cluster: Cluster,
  container: ContainerRef,
  command: readonly string[],
  { host, readsKeys, onOutput }: Omit<LocalTerminalOptions, 'onDetach'> & { host: Host },
  signal: AbortSignal,
): Promise<CommandEnd> {
  const scope = new AbortScope(signal);
  const local = new LocalTerminal(host, { readsKeys, onOutput });
  // Only once the stream is open, so that Ctrl-C works until then, and a credential plugin can prompt.
  const terminal: TerminalSizes = (listener) => (local.acquire(), local.sizes(listener));
  const stdout = new Writable({
    write: (data: Buffer, _encoding, done) =>
      void Promise.resolve(local.write(data, scope.signal)).then(() => done(), done),
  });
  // `execInContainer` rejects with it.
  stdout.on('error', () => {});
  try {
    const stdin = readsKeys ? local.keys : undefined;
    const end = await execInContainer(cluster, container, { command, stdin, stdout, terminal }, scope.signal);
    await new Promise((resolve) => stdout.end(resolve));
    return end;
  } finally {
    scope.close();
    local.close();
  }
}
