import { resourceRefOf, type Cluster } from '../../cluster/cluster.ts';
import { hasCode, nullIfForbidden, rethrowExplained } from '../../cluster/errors.ts';
import { isAllowed } from '../../cluster/identity.ts';
import { jobSetKind } from '../../kinds/job-set.ts';
import { groupOf } from '../../kinds/parent-kinds.ts';
import type { Plan, PlannedJob } from '../../manifest/plan.ts';
import { asJobSet, hostNamesNotice, isNameTooLong } from '../../manifest/ranks-job-set.ts';
import { maxRestartsOf } from '../../objects/job.ts';
import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import { UserError } from '../../support/errors.ts';
import type { RunFlags } from './checks.ts';

const NO_RETRIES = 'or give --retries=0';

/** Chooses what restarts the ranks of `--nodes --retries`: a JobSet where that is possible, and else this client. */
export async function planRestarts(cluster: Cluster, plan: Plan, flags: RunFlags, signal: AbortSignal): Promise<Plan> {
  const restartable = plan.jobs.filter(({ job }) => job.kind === 'Job' && maxRestartsOf(job) > 0);
  const [first] = restartable;
  if (!first) return plan;
  const withNotice = (notice: string | undefined): string[] => [...plan.notices, ...(notice ? [notice] : [])];
  const ownObstacle = obstacleInRun(plan, restartable, flags);
  if (flags['dry-run'] === 'client' && !ownObstacle) {
    return {
      ...plan,
      notices: withNotice('where it can be, this is submitted as a JobSet; --dry-run=server shows that'),
    };
  }
  const namespace = namespaceOf(first.job);
  const explained = rethrowExplained({ verb: 'check', resource: 'permissions', namespace });
  const [clusterObstacle, existing] = await Promise.all([
    ownObstacle ?? obstacleInCluster(cluster, namespace, signal).catch(explained),
    flags.reattach && !ownObstacle ? findExistingJob(cluster, restartable, signal) : undefined,
  ]);
  const obstacle = clusterObstacle ?? (existing && `${existing} exists as a Job`);
  if (obstacle === undefined) {
    const jobs = plan.jobs.map((planned) => (restartable.includes(planned) ? asJobSet(planned) : planned));
    return { ...plan, jobs, notices: withNotice(hostNamesNotice(first.job)) };
  }
  // Finding the Job of an earlier run submits nothing, so it may detach.
  if (flags.detach && (!existing || flags['replace-failed'])) {
    throw new UserError(`only an attached kjob can restart all ranks here, since ${obstacle}`, {
      nextStep: `Leave out --detach, ${NO_RETRIES}.`,
    });
  }
  if (flags['dry-run'] !== 'client') await checkMayDeleteJobs(cluster, namespace, signal).catch(explained);
  return { ...plan, notices: withNotice(`the ranks are restarted only while this run is attached, since ${obstacle}`) };
}

function obstacleInRun(plan: Plan, restartable: readonly PlannedJob[], flags: RunFlags): string | undefined {
  if (plan.sweep !== undefined) return 'the points of a sweep cannot be JobSets';
  if (flags.for === 'main-exit') return 'a JobSet would not notice the exits that --for=main-exit waits for';
  return restartable.some(({ job }) => isNameTooLong(job)) ? 'the name is too long for a JobSet' : undefined;
}

async function obstacleInCluster(
  cluster: Cluster,
  namespace: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const group = groupOf(jobSetKind);
  const may = (verb: string): Promise<boolean> =>
    isAllowed(cluster, namespace, { group, resource: 'jobsets', verb }, signal);
  const [isServed, mayCreate, mayGet] = await Promise.all([servesJobSets(cluster, signal), may('create'), may('get')]);
  if (!isServed) return 'this cluster has no JobSets';
  return mayCreate && mayGet
    ? undefined
    : `you may not ${mayCreate ? 'get' : 'create'} jobsets in namespace ${namespace}`;
}

async function servesJobSets({ client }: Cluster, signal: AbortSignal): Promise<boolean> {
  try {
    await client.retry(() => client.json({ path: `/apis/${jobSetKind.apiVersion}`, signal }), signal);
    return true;
  } catch (error) {
    if (hasCode(error, 403, 404)) return false;
    throw error;
  }
}

/** The name of a Job that `--reattach` would find, from a run that had no JobSets. */
async function findExistingJob(
  cluster: Cluster,
  planned: readonly PlannedJob[],
  signal: AbortSignal,
): Promise<string | undefined> {
  for (const { job } of planned) {
    const ref = resourceRefOf('jobs', job);
    const found = await cluster
      .read(ref, signal)
      .catch(nullIfForbidden)
      .catch(rethrowExplained({ ...ref, verb: 'get' }));
    if (found) return nameOf(found);
  }
  return undefined;
}

async function checkMayDeleteJobs(cluster: Cluster, namespace: string, signal: AbortSignal): Promise<void> {
  if (await isAllowed(cluster, namespace, { group: 'batch', resource: 'jobs', verb: 'delete' }, signal)) return;
  throw new UserError(
    `kjob restarts the ranks by replacing their Job, and you may not delete jobs in namespace ${namespace}`,
    {
      nextStep: `Ask for that permission, ${NO_RETRIES}.`,
    },
  );
}
