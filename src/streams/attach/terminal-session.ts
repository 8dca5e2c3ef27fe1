import { headingOf } from '../../logs/selection.ts';
import { AbortScope } from '../../support/abort.ts';
import { backoffMs } from '../../support/backoff.ts';
import type { ChannelSocket } from '../channel-socket.ts';
import type { RunningContainer } from '../container-choice.ts';
import { readOutput } from '../output.ts';
import { CHANNEL, resizeMessage, type CommandEnd } from '../protocol.ts';
import { readChunks } from '../read-chunks.ts';
import { LocalTerminal, type LocalTerminalOptions } from '../terminal/local-terminal.ts';
import type { Session, SessionContext } from './attachment.ts';
import { attachTo } from './connect.ts';
import { stateOfRun, untilRunEnds } from './runs.ts';
import { TerminalOutput } from './terminal-output.ts';

const LINES_ON_RETURN = 200;
/** How far a pod's status and its stream may be apart in showing that the container has exited. */
const STATUS_LAG_MS = 5000;
/** Programs ignore a change of size that is undone before they see it. */
const REDRAW_MS = 150;
/** A connection that lasted this long was no failure to connect. */
const STABLE_MS = 10_000;

export type TerminalSessionOptions = LocalTerminalOptions & {
  /** Makes credential plugins get the terminal through `withTerminal`. Returns a function that undoes this. */
  redirectTerminal(withTerminal: LocalTerminal['whileReleased']): () => void;
};

/** Connects the user's terminal to a container's, and does so again whenever the connection breaks. */
export function terminalSession(options: TerminalSessionOptions): Session {
  return async (run, context, { isFirst, wasRunning }) => {
    const { tracked, host, sink } = context;
    const say = (message: string): void => void sink({ type: 'notice', job: tracked.ref, message });
    const { pod, index, container, restart } = run;
    const origin = { pod, index, container, restart };
    void sink({ type: 'logStart', job: tracked.ref, origin, ...headingOf(tracked, origin, { follow: true }) });
    if (options.readsKeys && host.stdin.isTTY && stateOfRun(tracked, run) === 'running') {
      if (!isFirst) say('the program has started anew, and kept only what it wrote to a volume');
      else say(`Ctrl-P Ctrl-Q detaches${wasRunning ? '. If no prompt shows, press Enter' : ''}`);
    }
    const terminal = new LocalTerminal(host, options);
    const output = new TerminalOutput(run, context, terminal, wasRunning ? LINES_ON_RETURN : Infinity);
    const undoRedirect = options.redirectTerminal((use) => terminal.whileReleased(use));
    try {
      const parts = { run, context, terminal, output, readsKeys: options.readsKeys };
      await output.finish(!(await stayAttached(parts, wasRunning, say)));
    } finally {
      undoRedirect();
      terminal.close();
    }
  };
}

type SessionParts = {
  run: RunningContainer;
  context: SessionContext;
  terminal: LocalTerminal;
  output: TerminalOutput;
  readsKeys: boolean;
};

/** Resolves when the run has ended: to true if a stream was open until then. */
async function stayAttached(
  parts: SessionParts,
  wasRunning: boolean,
  say: (message: string) => void,
): Promise<boolean> {
  const { run, context, terminal, output, readsKeys } = parts;
  const { cluster, tracked, signal } = context;
  const { clock } = cluster;
  let last: CommandEnd | undefined;
  for (let failures = 0, needsRedraw = wasRunning; stateOfRun(tracked, run) === 'running'; needsRedraw = true) {
    const scope = new AbortScope(signal);
    try {
      await output.beforeAttach();
      const socket = await attachTo(run, { stdin: readsKeys, stdout: true, tty: true }, context, scope.signal, {
        hasLikelyExited: last?.kind === 'exited',
      });
      if (!socket) break;
      if (last?.kind === 'unknown') say('attached again');
      terminal.acquire();
      const openedAt = clock.now();
      const end = (last = await relay(parts, socket, needsRedraw, scope));
      // Keys that are typed after an exit are meant for the local shell.
      if (end.kind === 'exited') terminal.release();
      failures = clock.now() - openedAt > STABLE_MS ? 0 : failures + 1;
      // The stream also ends properly when the runtime gives it up as idle.
      const ended = untilRunEnds(tracked, run, signal);
      await clock.waitAtMost(end.kind === 'unknown' ? 0 : STATUS_LAG_MS, ended);
      if (stateOfRun(tracked, run) !== 'running') break;
      if (end.kind === 'unknown')
        say(`${end.message}; attaching again${readsKeys ? '. The last keys may be lost' : ''}`);
      if (failures > 1) await clock.waitAtMost(backoffMs(failures), ended);
    } finally {
      scope.close();
    }
  }
  return last?.kind === 'exited';
}

/** Passes output, keys and sizes until the socket closes, and then aborts the scope. */
async function relay(
  parts: SessionParts,
  socket: ChannelSocket,
  needsRedraw: boolean,
  scope: AbortScope,
): Promise<CommandEnd> {
  const { run, context, terminal, output, readsKeys } = parts;
  const { clock } = context.cluster;
  const { signal } = scope;
  const resize = (size = terminal.size): void => void socket.send(CHANNEL.resize, resizeMessage(size));
  const caughtUp = output.afterAttach(socket);
  let stopResizing: (() => void) | undefined;
  const sendInput = async (): Promise<void> => {
    await caughtUp;
    signal.throwIfAborted();
    // A program of `run -t` waits for its first size, so all its output is live.
    stopResizing = terminal.sizes(resize);
    if (!readsKeys) return;
    if (needsRedraw) {
      resize({ ...terminal.size, columns: terminal.size.columns + 1 });
      await clock.sleep(REDRAW_MS, signal);
      resize();
    }
    await socket.sendAll(CHANNEL.stdin, readChunks(terminal.keys, signal));
  };
  // A node that has died never ends the stream.
  const dropAfterEnd = async (): Promise<void> => {
    await untilRunEnds(context.tracked, run, signal);
    await clock.sleep(STATUS_LAG_MS, signal);
    socket.destroy();
  };
  for (const task of [sendInput(), dropAfterEnd()]) task.catch((error: unknown) => scope.abort(error));
  try {
    const end = await readOutput(socket, (data) => output.onLive(data));
    await caughtUp;
    return end;
  } finally {
    stopResizing?.();
    scope.abort();
  }
}
