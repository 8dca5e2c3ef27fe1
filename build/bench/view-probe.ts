import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Sandbox } from '../../test/support/sandbox.ts';
import type { Terminal } from '../../test/support/terminal.ts';
import { sleep } from '../../test/support/until.ts';

/** Resolves to the milliseconds from a key, if there is one, until the screen matches. */
export type Probe = (effect: RegExp, key?: string) => Promise<number>;

const POLL_SECONDS = 0.002;
const PATIENCE_MS = 10_000;

/** Talks to tmux in its control mode, since starting a client for each look would take longer than most keys do. */
export function probeOf(terminal: Terminal, sandbox: Sandbox): Probe {
  const args = ['-u', '-S', terminal.property('socket_path'), '-C', 'attach', '-f', 'no-output,ignore-size'];
  const client = spawn('tmux', args, { env: sandbox.env, stdio: ['pipe', 'pipe', 'inherit'] });
  sandbox.onClose(() => client.kill());
  const waiting: ((reply: string) => void)[] = [];
  let reply = '';
  createInterface({ input: client.stdout }).on('line', (line) => {
    // The flag 1 marks the reply to a command of this client.
    if (/^%(end|error) .* 1$/.test(line)) waiting.shift()?.(reply);
    reply = line.startsWith('%begin ') ? '' : `${reply}${line}\n`;
  });
  const ask = (command: string): Promise<string> =>
    new Promise((resolve) => {
      waiting.push(resolve);
      client.stdin.write(`${command}\n`);
    });
  const isShown = async (effect: RegExp): Promise<boolean> => effect.test(await ask('capture-pane -p'));

  return async (effect, key) => {
    if (key && (await isShown(effect))) throw new Error(`${effect} was on screen before ${key} was pressed.`);
    const startedAt = performance.now();
    if (key) await ask(`send-keys '${key}'`);
    while (!(await isShown(effect))) {
      if (performance.now() - startedAt > PATIENCE_MS) throw new Error(`The screen never showed ${effect}.`);
      await sleep(POLL_SECONDS);
    }
    return performance.now() - startedAt;
  };
}
