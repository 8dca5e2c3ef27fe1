import type { Cluster } from '../../cluster/cluster.ts';
import type { EndEvent, EventSink } from '../../events/events.ts';
import { startAttachment } from '../../streams/attach/attachment.ts';
import { inputSession } from '../../streams/attach/input-session.ts';
import { terminalSession } from '../../streams/attach/terminal-session.ts';
import { LeaveRunning } from '../../submit/options.ts';
import { AbortScope } from '../../support/abort.ts';
import type { WaitOptions } from '../../wait/options.ts';
import type { App } from '../app.ts';

export type AttachOptions = {
  container: string;
  index: number | undefined;
  stdin: boolean;
  tty: boolean;
  /** Whether the Job is older than this command. It is asked once the Job is known. */
  isReturning(): boolean;
  /** The exit code after Ctrl-P Ctrl-Q. */
  detachExitCode: number;
};

/** Returns the options with which a wait is attached to the container. A terminal then takes the place of the logs. */
export function attachedWait(app: App, cluster: Cluster, wait: WaitOptions, options: AttachOptions): WaitOptions {
  const { container, index, stdin, tty } = options;
  const { host } = app;
  const scope = new AbortScope(wait.signal);
  const detached = new LeaveRunning('detached', options.detachExitCode);
  const sink: EventSink = (event) => {
    if (event.type !== 'end') return wait.sink(event);
    if (scope.signal.reason !== detached) return wait.sink(tty ? withoutOwnLines(event, container) : event);
  };
  const session = tty
    ? terminalSession({
        readsKeys: stdin,
        onDetach: host.stdin.isTTY ? () => scope.abort(detached) : undefined,
        onOutput: (data) => app.console.noteWritten(data),
        redirectTerminal: (withTerminal) => app.redirectTerminal(withTerminal),
      })
    : inputSession();
  return {
    ...wait,
    logs: tty ? undefined : wait.logs,
    wantsLastLines: tty,
    sink,
    signal: scope.signal,
    attach: (tracked) =>
      startAttachment({
        cluster,
        tracked,
        host,
        sink,
        signal: scope.signal,
        container,
        index,
        isReturning: options.isReturning(),
        session,
        onFailure: (error) => scope.abort(error),
      }),
  };
}

/** The terminal has shown that container's last lines. Those of another, such as an init container, are news. */
function withoutOwnLines(event: EndEvent, container: string): EndEvent {
  const { ending } = event;
  return ending.report?.culprit?.container === container
    ? { ...event, ending: { ...ending, lastLines: undefined } }
    : event;
}
