import { withoutTerminalWait, withTerminalWait } from '../../objects/terminal.ts';
import type { Draft, Edit } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';
import { mapContainers } from '../sweep.ts';
import { targetContainer } from './container.ts';

/** Without `-i` and `-t`, a container keeps what its manifest says. */
export function editStreams({ container, notices }: Edit, { stdin, tty }: JobSettings): void {
  if (!stdin && !tty && container.stdinOnce) {
    notices.add(`warning: container ${container.name} keeps stdin open until something attaches. To supply it, add -i`);
  }
  if (!stdin && !tty) return;
  // With `stdinOnce`, the end of the first attach is the end of input. A terminal must outlive its connection.
  Object.assign(container, {
    stdin: stdin || undefined,
    stdinOnce: (stdin && !tty) || undefined,
    tty: tty || undefined,
  });
  container.command &&= [...withoutTerminalWait(container.command)];
}

/** Under `-t`, holds the program back until kjob has attached. An image's own entrypoint cannot be wrapped. */
export function withHeldProgram(draft: Draft, { tty, container: name }: JobSettings): Draft {
  const target = tty ? targetContainer(draft.job, name) : undefined;
  if (!target?.command) return draft;
  const wrapped = { ...target, command: withTerminalWait(target.command) };
  return { ...draft, job: mapContainers(draft.job, (container) => (container === target ? wrapped : container)) };
}
