import type { Cluster } from '../../cluster/cluster.ts';
import { jobAsTarget } from '../../kinds/kinds.ts';
import { nameOf, type Job } from '../../objects/kubernetes.ts';
import { runningContainerOf } from '../../streams/container-choice.ts';
import { forwardPorts } from '../../streams/forward/forward-ports.ts';
import { parsePortMappings } from '../../streams/forward/port-mappings.ts';
import { checkStreamPermission } from '../../streams/permission.ts';
import { openShell } from '../../streams/shell.ts';
import { UserError } from '../../support/errors.ts';
import type { Host } from '../../support/host.ts';
import type { TrackedJob } from '../../track/tracked-job.ts';
import type { PortRequest } from '../../tui/source.ts';
import { waitLimitsOf } from './flags.ts';

/** Whatever can fail before the shell opens does so here, while the view is still on the screen. */
export async function prepareShell(
  cluster: Cluster,
  tracked: TrackedJob,
  pod: string,
  host: Host,
  signal: AbortSignal,
): Promise<() => Promise<void>> {
  if (!host.stdin.isTTY) {
    throw new UserError('a shell needs the terminal as stdin', {
      nextStep: `Use: kubectl kjob exec ${tracked.ref.name}`,
    });
  }
  await checkStreamPermission(cluster, tracked.ref.namespace, 'exec', signal);
  const pods = tracked.pods.flatMap((history) => (!history.gone && nameOf(history.pod) === pod ? history.pod : []));
  const container = pods[0] && runningContainerOf(tracked.jobOf(pods[0]), pods, {});
  if (!container) throw new UserError(`the main container of pod ${pod} is not running`);
  return async () => {
    host.stderr.write(`kjob: a shell in pod ${pod}; exit returns to the view\n`);
    const end = await openShell(cluster, container, host, signal);
    if (end.kind === 'notStarted') throw new UserError(`no shell could start in pod ${pod}: ${end.message}`);
    if (end.kind === 'unknown') throw new UserError(`the shell in pod ${pod} was cut off: ${end.message}`);
  };
}

export async function forwardFromView(
  cluster: Cluster,
  job: Job,
  request: PortRequest,
  signal: AbortSignal,
): Promise<void> {
  await forwardPorts(cluster, jobAsTarget(job), {
    mappings: parsePortMappings(request.ports),
    choice: { index: request.index },
    limits: waitLimitsOf({}),
    onListening: (ports) => request.onListening(ports),
    // The view has the Job's reports already.
    sink: (event) => (event.type === 'notice' ? request.onWarning(event.message) : undefined),
    signal,
  });
}
