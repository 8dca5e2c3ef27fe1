import chalk from 'chalk';
import { render } from 'ink';
import { createRef } from 'react';
import { onAbort } from '../support/abort.ts';
import type { Host } from '../support/host.ts';
import { App } from './components/app.tsx';
import { Controller } from './controller.ts';
import { initialUi, type ViewTitle } from './model/ui.ts';
import type { LiveSource } from './source.ts';
import { Keyboard } from './terminal/keyboard.ts';
import type { TerminalHandle } from './terminal/use-terminal.ts';

export type ViewOptions = {
  source: LiveSource;
  host: Host;
  color: boolean;
  /** An undefined namespace means all namespaces. */
  title: ViewTitle;
  /** Starts on this Job instead of the list, once its first report arrives. Esc goes to the list. */
  open: { namespace: string; name: string } | undefined;
  /** Under `run --rm`, how many Jobs quitting would delete now. */
  deletedOnQuit?: () => number;
};

export type View = {
  /**
   * Resolves when the user quits or the host's signal aborts; rejects if rendering throws. The terminal is restored
   * first. `deletesJobs`: the user wants the clean-up of `--rm`.
   */
  closed: Promise<{ deletesJobs: boolean }>;
  close(): void;
  /** Restores the normal screen and line-buffered stdin while `use` runs, so that a credential plugin can prompt. */
  withTerminal<T>(use: () => Promise<T>): Promise<T>;
};

/** Takes over the terminal with the live view. */
export function openView({ source, host, color, title, open, deletedOnQuit }: ViewOptions): View {
  let deletesJobs = false;
  const terminal = createRef<TerminalHandle>();
  const withTerminal: View['withTerminal'] = (use) => terminal.current?.lend(use) ?? use();
  const controller = new Controller(initialUi(open), {
    source,
    title,
    saveDir: '.',
    deletedOnQuit,
    terminal: { quit, stop, lend: withTerminal, repaint: () => terminal.current?.repaint() },
  });
  controller.start();

  // ink styles through this instance. The view has its own switch for colour, since inverse and bold must stay without
  // it. Level 3 lets a log's colours through unchanged, as `kubectl logs` does.
  chalk.level = 3;
  const ink = render(<App controller={controller} color={color} ref={terminal} />, {
    stdin: new Keyboard(host),
    stdout: host.stdout,
    stderr: host.stderr,
    // Otherwise ink treats a terminal as a pipe when CI=true.
    interactive: true,
    alternateScreen: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    patchConsole: false,
    // The controller limits how often the data changes, and a key must show at once.
    maxFps: 0,
  });
  const removeListeners = [host.onStopRequest(() => void stop()), host.onExit(close), onAbort(host.signal, close)];
  const exited = ink.waitUntilExit().finally(() => {
    controller.stop();
    for (const remove of removeListeners) remove();
  });

  function quit(deletes: boolean): void {
    deletesJobs = deletes;
    close();
  }

  async function stop(): Promise<void> {
    // Windows has no job control.
    if (host.platform !== 'win32') await withTerminal(() => host.stopUntilContinued());
  }

  function close(): void {
    controller.stop();
    ink.unmount();
  }

  return { closed: exited.then(() => ({ deletesJobs })), close, withTerminal };
}
