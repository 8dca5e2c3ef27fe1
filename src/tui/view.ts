import type { LiveSource } from '../events/events.ts';
import type { Host } from '../support/host.ts';
import { Controller } from './controller.ts';
import { paintRow } from './frames/frame.ts';
import { initialUi, type ViewTitle } from './model/ui.ts';
import { FrameScheduler } from './terminal/frame-scheduler.ts';
import { Terminal } from './terminal/terminal.ts';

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
  let isOpen = true;
  let deletesJobs = false;
  let deferred: { resolve(): void; reject(error: unknown): void };
  const closed = new Promise<void>((resolve, reject) => (deferred = { resolve, reject })).then(() => ({ deletesJobs }));

  const scheduler = new FrameScheduler(() =>
    runGuarded(() => terminal.screen?.draw(controller.frame().map((row) => paintRow(row, color)))),
  );
  const terminal: Terminal = new Terminal(host, {
    onInputs(inputs) {
      for (const input of inputs) runGuarded(() => controller.press(input));
      scheduler.drawNow();
    },
    redraw: () => scheduler.drawNow(),
    onError: fail,
  });
  const controller: Controller = new Controller(initialUi(open), {
    source,
    title,
    saveDir: '.',
    deletedOnQuit,
    size: () => terminal.size,
    onChange: () => scheduler.drawSoon(),
    onTerminalEffect: (type) => ({ quit: close, quitAndDelete, stop, repaint: () => terminal.screen?.clear() })[type](),
  });
  const removeStopListener = host.onStopRequest(stop);

  function runGuarded(step: () => void): void {
    try {
      if (isOpen) step();
    } catch (error) {
      fail(error);
    }
  }

  function quitAndDelete(): void {
    deletesJobs = true;
    close();
  }

  function stop(): void {
    // Windows has no job control.
    if (host.platform !== 'win32') terminal.whileReleased(() => host.stopUntilContinued()).catch(fail);
  }

  function fail(error: unknown): void {
    deferred.reject(error);
    close();
  }

  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    host.signal.removeEventListener('abort', close);
    removeStopListener();
    scheduler.stop();
    controller.stop();
    terminal.close();
    deferred.resolve();
  }

  host.signal.addEventListener('abort', close);
  if (host.signal.aborted) close();
  runGuarded(() => controller.start());
  runGuarded(() => terminal.acquire());
  return { closed, close, withTerminal: (use) => terminal.whileReleased(use) };
}
