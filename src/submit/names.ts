import type { Cluster } from '../cluster/cluster.ts';
import { rethrowExplained } from '../cluster/errors.ts';
import { isNamedAfterParent, parentKindOf } from '../kinds/parent-kinds.ts';
import { readJob } from '../kinds/read-parents.ts';
import { sweepKind } from '../kinds/sweep.ts';
import type { Plan, PlannedJob } from '../manifest/plan.ts';
import { differences } from '../manifest/submission.ts';
import { typedNameOf } from '../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { namespaceReader } from '../track/find.ts';
import {
  decideReattach,
  isBeingDeleted,
  isReplaceable,
  isSameSubmission,
  paramsKey,
  type TakenNameOptions,
} from './existing.ts';
import { jobAsHolder, nameTaken, notFinished, submissionDiffers, type NameHolder } from './name-errors.ts';
import { withStates } from './read-existing.ts';

/** `replaced` is what `--replace` must delete. */
export type NameCheck = { replaced: NameHolder[]; notices: string[] };

/** Jobs and sweeps share one set of names, since every command takes either. */
export async function checkNames(
  cluster: Cluster,
  plan: Plan,
  options: TakenNameOptions,
  signal: AbortSignal,
): Promise<NameCheck> {
  const { sweep, jobs } = plan;
  const [first, second] = jobs;
  if (options.replace) return { replaced: await findReplaced(cluster, plan, signal), notices: [] };
  if (!first) return { replaced: [], notices: [] };
  const namespace = namespaceOf(first.job);
  if (sweep === undefined) {
    await Promise.all(jobs.map((planned) => checkParentName(cluster, planned, options, signal)));
    const name = nameOf(first.job);
    const point =
      first.named && !second && !parentKindOf(first.job)
        ? await tryGet(cluster, namespace, `${name}-0`, signal)
        : undefined;
    if (point && sweepKind.nameFor(point) === name) {
      throw nameTaken(await readSweep(cluster, namespace, name, signal), jobs, options);
    }
    return { replaced: [], notices: [] };
  }
  const [jobOfSameName, holder] = await Promise.all([
    tryGet(cluster, namespace, sweep, signal),
    readSweep(cluster, namespace, sweep, signal),
  ]);
  if (jobOfSameName) {
    throw nameTaken(jobAsHolder(jobOfSameName, await withStates(cluster, [jobOfSameName], signal)), jobs, options);
  }
  if (holder.jobs.length > 0 && !options.reattach) throw nameTaken(holder, jobs, options);
  return { replaced: [], notices: checkPoints(holder, jobs, options) };
}

/** The error for a Job that the server says exists. It is read, unless `known`, to say what can be done about it. */
export async function jobNameTaken(
  cluster: Cluster,
  planned: PlannedJob,
  options: TakenNameOptions,
  signal: AbortSignal,
  known?: Job,
): Promise<UserError> {
  const job =
    known ??
    (await readJob(cluster, planned.job, signal, 'never').catch(
      ignoreError(`get ${typedNameOf(planned.job)}`, signal),
    ));
  return nameTaken(jobAsHolder(planned.job, job ? await withStates(cluster, [job], signal) : []), [planned], options);
}

/** Rejects unless `--reattach` may follow this Job in place of the planned one. */
export async function checkReattach(
  cluster: Cluster,
  planned: PlannedJob,
  job: Job,
  options: TakenNameOptions,
  signal: AbortSignal,
): Promise<void> {
  if (isSameSubmission(planned.job, job)) return;
  const jobs = await withStates(cluster, [job], signal);
  const refused = jobs.find((existing) => decideReattach(planned.job, existing, options.replaceFailed) !== 'keep');
  if (refused) throw submissionDiffers(refused, jobAsHolder(job, jobs), [planned], options);
}

/** A Job or a sweep would hide a parent of its name from every command that is given the name alone. */
async function checkParentName(
  cluster: Cluster,
  planned: PlannedJob,
  options: TakenNameOptions,
  signal: AbortSignal,
): Promise<void> {
  if (!planned.named || !parentKindOf(planned.job)) return;
  const [namespace, name] = [namespaceOf(planned.job), nameOf(planned.job)];
  const [job, point] = await Promise.all([name, `${name}-0`].map((each) => tryGet(cluster, namespace, each, signal)));
  if (job && !isNamedAfterParent(job))
    throw nameTaken(jobAsHolder(job, await withStates(cluster, [job], signal)), [planned], options);
  if (point && sweepKind.nameFor(point) === name)
    throw nameTaken(await readSweep(cluster, namespace, name, signal), [planned], options);
}

/** Refuses the whole sweep before any point changes. Returns notices. */
function checkPoints(holder: NameHolder, jobs: readonly PlannedJob[], options: TakenNameOptions): string[] {
  const planned = new Map(jobs.map(({ job }) => [nameOf(job), job]));
  const points = holder.jobs.filter(({ job }) => !isBeingDeleted(job));
  const kept = [];
  const toRun = new Map(planned);
  for (const point of points) {
    const name = nameOf(point.job);
    const ours = planned.get(name);
    const action = ours && decideReattach(ours, point, options.replaceFailed);
    if (action === 'refuse') throw submissionDiffers(point, holder, jobs, options);
    if (action === 'keep') kept.push({ name, differing: differences(ours ?? {}, point.job) });
    if (action !== 'replace') toRun.delete(name);
  }
  if (!options.replaceFailed) return [];

  const paramsToRun = new Set([...toRun.values()].map(paramsKey));
  const dropped = points.filter(({ job }) => !planned.has(nameOf(job)));
  const moved = dropped.find(({ job, state }) => state !== 'failed' && paramsToRun.has(paramsKey(job)));
  if (moved) {
    throw new UserError(`the point of job/${nameOf(moved.job)} has moved up, and would run a second time`, {
      nextStep: 'A point is known by its position, so leave the earlier ones in.',
    });
  }
  const keptNames = listed(
    kept.map(({ name }) => `job/${name}`),
    4,
  );
  const differing = listed([...new Set(kept.flatMap((each) => each.differing))]);
  const droppedNames = listed(
    dropped.map(({ job }) => `job/${nameOf(job)}`),
    4,
  );
  return [
    ...(keptNames ? [`keeping ${keptNames}, which succeeded with other settings; what differs: ${differing}`] : []),
    ...(droppedNames ? [`the sweep still has ${droppedNames}, which this command does not run`] : []),
  ];
}

/** The Jobs and sweeps that have the plan's names. Rejects unless they have all finished. */
async function findReplaced(cluster: Cluster, { sweep, jobs }: Plan, signal: AbortSignal): Promise<NameHolder[]> {
  const holders = [];
  for (const { job: planned } of sweep === undefined ? jobs : jobs.slice(0, 1)) {
    const [namespace, name] = [namespaceOf(planned), sweep ?? nameOf(planned)];
    const [reader, kind] = [namespaceReader(cluster, namespace, signal), parentKindOf(planned)];
    const [job, parent, asSweep] = await Promise.all([
      reader.get(name),
      kind && reader.getParent(kind, name),
      readSweep(cluster, namespace, name, signal),
    ]);
    for (const each of [parent && job && isNamedAfterParent(job) ? undefined : job, parent]) {
      if (each) holders.push(jobAsHolder(each, await withStates(cluster, [each], signal)));
    }
    if (asSweep.jobs.length > 0) holders.push(asSweep);
  }
  const unfinished = holders.find((holder) => !holder.jobs.every(isReplaceable));
  if (unfinished) throw notFinished(unfinished);
  return holders;
}

async function readSweep(cluster: Cluster, namespace: string, name: string, signal: AbortSignal): Promise<NameHolder> {
  const points = await sweepKind
    .findJobs(name, namespaceReader(cluster, namespace, signal))
    .catch(rethrowExplained({ verb: 'list', resource: 'jobs', namespace }));
  return { name, namespace, isSweep: true, jobs: await withStates(cluster, points, signal) };
}

/** If this fails, so will the create, which then says why. */
function tryGet(cluster: Cluster, namespace: string, name: string, signal: AbortSignal): Promise<Job | undefined> {
  return cluster
    .read({ resource: 'jobs', namespace, name }, signal, 'never')
    .catch(ignoreError(`get job/${name}`, signal));
}
