import type { EndEvent, EventSink } from '../../events/events.ts';
import type { DraftJob } from '../../manifest/draft.ts';
import { targetContainer } from '../../manifest/edits/container.ts';
import type { Plan } from '../../manifest/plan.ts';
import { namespaceOf } from '../../objects/kubernetes.ts';
import { checkStreamPermission } from '../../streams/permission.ts';
import type { RunOptions } from '../../submit/options.ts';
import { runJobs } from '../../submit/run-jobs.ts';
import type { App, Connected } from '../app.ts';
import { attachedWait } from '../common/attached.ts';
import type { RunFlags } from './checks.ts';

/** Runs a plan of one Job with `-i` or `-t`. */
export async function runAttached(
  app: App,
  { cluster }: Connected,
  plan: Plan,
  options: RunOptions,
  { flags, detachExitCode }: { flags: RunFlags; detachExitCode: number },
): Promise<EndEvent[]> {
  const job = plan.jobs[0]?.job as DraftJob;
  await checkStreamPermission(cluster, namespaceOf(job), 'attach', app.signal);
  let isReattached = false;
  const sink: EventSink = (event) => {
    if (event.type === 'created') isReattached = event.reattached;
    return options.wait.sink(event);
  };
  const wait = attachedWait(
    app,
    cluster,
    { ...options.wait, sink },
    {
      container: targetContainer(job, flags.container).name ?? '',
      index: undefined,
      stdin: flags.stdin,
      tty: flags.tty,
      isReturning: () => isReattached,
      detachExitCode,
    },
  );
  return runJobs(cluster, plan, { ...options, wait });
}
