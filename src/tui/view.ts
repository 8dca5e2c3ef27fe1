import type { LiveSource } from '../events/events.ts';
import type { Host } from '../support/host.ts';
import { Controller } from './controller.ts';
import { paintRow } from './frames/frame.ts';
import { initialUi, type Title } from './model/ui.ts';
import { Pacer } from './terminal/pacer.ts';
import { Terminal } from './terminal/terminal.ts';

export type ViewOptions = {
  source: LiveSource;
  host: Host;
  color: boolean;
  /** An undefined namespace stands for all of them. */
  title: Title;
  /** Opens on this Job instead of the list, once its report comes. Esc goes to the list. */
  open: { namespace: string; name: string } | undefined;
};

export type View = {
  /** Resolves on quitting or on the host's signal, and rejects if rendering throws, once the terminal is restored. */
  closed: Promise<void>;
  close(): void;
  /** Gives the normal screen and cooked stdin to a credential plugin's prompt, then comes back. */
  withTerminal<T>(use: () => Promise<T>): Promise<T>;
};

/** Takes over the terminal with the live view. */
export function openView({ source, host, color, title, open }: ViewOptions): View {
  let isOpen = true;
  let outcome: { resolve(): void; reject(error: unknown): void };
  const closed = new Promise<void>((resolve, reject) => (outcome = { resolve, reject }));

  const pacer = new Pacer(() =>
    guarded(() => terminal.screen?.draw(controller.frame().map((row) => paintRow(row, color)))),
  );
  const terminal: Terminal = new Terminal(host, {
    onInputs(inputs) {
      for (const input of inputs) guarded(() => controller.press(input));
      pacer.now();
    },
    redraw: () => pacer.now(),
    onError: fail,
  });
  const controller: Controller = new Controller(initialUi(open), {
    source,
    title,
    folder: '.',
    size: () => terminal.size,
    changed: () => pacer.soon(),
    onTerminalEffect: (type) => ({ quit: close, stop, repaint: () => terminal.screen?.clear() })[type](),
  });
  const withdrawStop = host.onStopRequest(stop);

  function guarded(step: () => void): void {
    try {
      if (isOpen) step();
    } catch (error) {
      fail(error);
    }
  }

  function stop(): void {
    // Windows has no job control.
    if (host.platform !== 'win32') terminal.lend(() => host.stopUntilContinued()).catch(fail);
  }

  function fail(error: unknown): void {
    outcome.reject(error);
    close();
  }

  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    host.signal.removeEventListener('abort', close);
    withdrawStop();
    pacer.stop();
    controller.stop();
    terminal.close();
    outcome.resolve();
  }

  host.signal.addEventListener('abort', close);
  if (host.signal.aborted) close();
  guarded(() => controller.start());
  guarded(() => terminal.take());
  return { closed, close, withTerminal: (use) => terminal.lend(use) };
}
