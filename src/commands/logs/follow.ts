import type { EventSink } from '../../events/events.ts';
import { waitForAwaited, type Awaiting } from '../../wait/wait-for-awaited.ts';
import { waitForJobs } from '../../wait/wait-for-jobs.ts';
import { UserError } from '../../support/errors.ts';
import { EXIT } from '../../support/exit-codes.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import type { WaitOptions } from '../../wait/options.ts';
import type { App, Connected } from '../app.ts';
import type { LogRequest } from './check-selection.ts';

/** `args` name the Jobs, for the command that picks them up again. */
export type FollowLogsOptions = { args: string[]; limits: WaitLimits; awaiting: Awaiting | undefined };

class LogsTimedOut extends UserError {
  override readonly exitCode = EXIT.timedOut;
}

/** Prints the logs until the Jobs end. Rejects if it has to stop before that. */
export async function followLogs(
  app: App,
  { cluster, namespace }: Connected,
  { jobs, options: logs }: LogRequest,
  sink: EventSink,
  { args, limits, awaiting }: FollowLogsOptions,
): Promise<void> {
  const { signal } = app;
  const options: WaitOptions = {
    until: 'end',
    limits,
    failFast: false,
    logs,
    wantsLastLines: false,
    wantsResults: false,
    sink,
    signal,
  };
  const ends = await (awaiting ? waitForAwaited(awaiting, options) : waitForJobs(cluster, jobs, options));
  signal.throwIfAborted();
  const lost = ends.find(({ ending }) => ending.disposition === 'leftInCluster' || ending.state === null)?.ending;
  if (!lost) return;
  const nextStep = lost.state
    ? `Pick it up again with: ${app.commandLine(['logs', '-f', ...args], namespace)}`
    : undefined;
  throw new (lost.reason === 'Timeout' ? LogsTimedOut : UserError)(lost.message, { nextStep });
}
