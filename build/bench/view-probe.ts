import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Sandbox } from '../../test/support/sandbox.ts';
import type { Terminal } from '../../test/support/terminal.ts';
import { sleep } from '../../test/support/until.ts';

/** Presses the key, if given, and resolves to the milliseconds until the screen matches. */
export type Probe = (pattern: RegExp, key?: string) => Promise<number>;

const POLL_SECONDS = 0.002;
const TIMEOUT_MS = 10_000;

/** Uses tmux's control mode, since starting a client for each capture takes longer than the latency being measured. */
export function openProbe(terminal: Terminal, sandbox: Sandbox): Probe {
  const args = ['-u', '-S', terminal.property('socket_path'), '-C', 'attach', '-f', 'no-output,ignore-size'];
  const client = spawn('tmux', args, { env: sandbox.env, stdio: ['pipe', 'pipe', 'inherit'] });
  sandbox.onClose(() => client.kill());
  const pending: ((reply: string) => void)[] = [];
  let reply = '';
  createInterface({ input: client.stdout }).on('line', (line) => {
    // tmux sets the last field to 1 in replies to this client's own commands.
    if (/^%(end|error) .* 1$/.test(line)) pending.shift()?.(reply);
    reply = line.startsWith('%begin ') ? '' : `${reply}${line}\n`;
  });
  const send = (command: string): Promise<string> =>
    new Promise((resolve) => {
      pending.push(resolve);
      client.stdin.write(`${command}\n`);
    });
  const isShown = async (pattern: RegExp): Promise<boolean> => pattern.test(await send('capture-pane -p'));

  return async (pattern, key) => {
    if (key && (await isShown(pattern))) throw new Error(`${pattern} was on screen before ${key} was pressed.`);
    const startedAt = performance.now();
    if (key) await send(`send-keys '${key}'`);
    while (!(await isShown(pattern))) {
      if (performance.now() - startedAt > TIMEOUT_MS) throw new Error(`The screen never showed ${pattern}.`);
      await sleep(POLL_SECONDS);
    }
    return performance.now() - startedAt;
  };
}
