import { parseSettings } from '../../manifest/settings/settings.ts';
import { FlagConflict } from '../../support/flags.ts';
import type { App } from '../app.ts';
import type { Invocation } from '../command.ts';
import { withConfig } from '../common/defaults.ts';
import { parseInteger, reconnectTimeoutOf, waitLimitsOf } from '../common/flags.ts';
import { startJsonEvents } from '../common/printer.ts';
import { checkNoTimeLimit, checkRunFlags, isDryRun, type RunFlags } from './checks.ts';
import { RUN_FLAGS } from './flags.ts';

type RunInvocation = Invocation<typeof RUN_FLAGS>;

export function withRunDefaults(invocation: RunInvocation, app: App): Promise<RunInvocation> {
  const { names, command } = invocation;
  // With -o json, an error in a file is an event like any other.
  if (!isDryRun(invocation.flags)) startJsonEvents(app, invocation.flags);
  checkNoTimeLimit(invocation.given, names[0]);
  return withConfig(app, invocation, RUN_FLAGS, (flags) => {
    checkRunFlags(flags);
    parseSettings({ name: undefined, command, flags }, app.host);
    waitLimitsOf(flags);
    reconnectTimeoutOf(flags);
    parseInteger(flags['max-active'] ?? '0', 'max-active', 0);
    checkNeeds(flags, names[0]);
  });
}

/** `checkPlan` refuses these too, but by then a default can no longer be left out. */
function checkNeeds(flags: RunFlags, name: string | undefined): void {
  if (flags.filename.length > 0 || flags.from !== undefined) return;
  if (flags.reattach && name === undefined) throw new FlagConflict(['reattach'], '--reattach needs a name');
  if (flags.replace && name === undefined) throw new FlagConflict(['replace'], '--replace needs a name');
  if (flags['result-file'] && !flags.result) throw new FlagConflict(['result-file'], '--result-file needs --result');
}
