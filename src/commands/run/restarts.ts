import { isAllowed } from '../../cluster/identity.ts';
import type { Plan } from '../../manifest/plan.ts';
import { maxRestartsOf } from '../../objects/job.ts';
import { namespaceOf } from '../../objects/kubernetes.ts';
import { ignoreError } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { RunFlags } from './checks.ts';

/** Refuses a `--nodes --retries` run that nothing could restart. */
export async function planRestarts(cluster: Cluster, plan: Plan, flags: RunFlags, signal: AbortSignal): Promise<Plan> {
  const job = plan.jobs.find((planned) => maxRestartsOf(planned.job) > 0)?.job;
  if (!job || flags['dry-run'] === 'client') return plan;
  if (flags.detach) {
    throw new UserError('--nodes with --retries needs kjob to stay attached', {
      nextStep: 'Leave out --detach, or give --retries=0.',
    });
  }
  const permission = { group: 'batch', resource: 'jobs', verb: 'delete' };
  const mayDelete = await isAllowed(cluster, namespaceOf(job), permission, signal).catch(
    ignoreError('check a permission', signal),
  );
  if (mayDelete === false) {
    throw new UserError(
      `kjob restarts the ranks by replacing their Job, and you may not delete jobs in namespace ${namespaceOf(job)}`,
      {
        nextStep: 'Ask for that permission, or give --retries=0.',
      },
    );
  }
  return plan;
}
