import { jobAsTarget } from '../../kinds/kinds.ts';
import type { Plan } from '../../manifest/plan.ts';
import { namespaceOf, type Job } from '../../objects/kubernetes.ts';
import { ContainerTracker } from '../../streams/container-tracker.ts';
import { Forwarder } from '../../streams/forward/forwarder.ts';
import { parsePortMappings } from '../../streams/forward/port-mappings.ts';
import { checkStreamPermission } from '../../streams/permission.ts';
import type { PodRef } from '../../streams/protocol.ts';
import { AbortScope, untilAborted } from '../../support/abort.ts';
import { Notifier } from '../../support/notifier.ts';
import type { App, Connected } from '../app.ts';
import { waitLimitsOf } from '../common/flags.ts';
import { announcePorts } from '../common/forwarded-ports.ts';
import type { RunFlags } from './checks.ts';

export type RunPorts = { onCreated(job: Job): void; close(): Promise<void> };

/** Listens for `--port`. Call it before anything is submitted, since it may refuse a port or find a permission missing. */
export async function forwardRunPorts(
  app: App,
  { cluster }: Connected,
  plan: Plan,
  flags: RunFlags,
): Promise<RunPorts> {
  const mappings = parsePortMappings(flags.port);
  await checkStreamPermission(cluster, namespaceOf(plan.jobs[0]?.job ?? {}), 'portforward', app.signal);
  const created = new Notifier(cluster.clock);
  let current: { job: Job; scope: AbortScope; tracker?: Promise<ContainerTracker> } | undefined;

  // The tracker starts with the first connection, so a port that nobody uses costs no watch.
  async function findPod(signal: AbortSignal): Promise<PodRef> {
    while (!current) await created.wait(signal);
    const one = current;
    const options = { sink() {}, limits: waitLimitsOf({}), signal: one.scope.signal };
    one.tracker ??= ContainerTracker.start(
      cluster,
      jobAsTarget(one.job),
      { container: flags.container },
      options,
    ).catch((error: unknown) => {
      one.tracker = undefined;
      throw error;
    });
    return (await untilAborted(one.tracker, signal)).waitForRunning(signal);
  }

  const warn = (message: string): void => app.report({ type: 'notice', job: null, message });
  const forwarder = new Forwarder(cluster, { findPod, warn, signal: app.signal });
  announcePorts(app, await forwarder.listen(mappings), flags);
  return {
    onCreated(job) {
      // A restart by the client submits the Job anew.
      current?.scope.close();
      current = { job, scope: new AbortScope(app.signal) };
      created.notify();
    },
    close() {
      current?.scope.close();
      return forwarder.close();
    },
  };
}
