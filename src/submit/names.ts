import type { Cluster } from '../cluster/cluster.ts';
import { nullIfForbidden, rethrowExplained } from '../cluster/errors.ts';
import { parentOf } from '../kinds/kinds.ts';
import { sweepKind } from '../kinds/sweep.ts';
import type { Plan } from '../manifest/plan.ts';
import { differences } from '../manifest/submission.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';

const DIFFERS = 'It is another submission, so --reattach would refuse it. Use another name';

/** Jobs and sweeps share one set of names, since every command takes either. */
export async function checkNames(
  cluster: Cluster,
  { sweep, jobs }: Plan,
  reattach: boolean,
  signal: AbortSignal,
): Promise<void> {
  const [first, second] = jobs;
  if (!first) return;
  const namespace = namespaceOf(first.job);
  // If this fails, so will the create, which then says why.
  const get = (name: string): Promise<Job | undefined> =>
    cluster.read({ resource: 'jobs', namespace, name }, signal, 'never').catch(ignoreError(`get job/${name}`, signal));
  if (sweep === undefined) {
    const name = nameOf(first.job);
    const point = first.named && !second ? await get(`${name}-0`) : undefined;
    if (point && sweepKind.nameFor(point) === name) throw sweepNameTaken(name, namespace, 'Use another name');
    return;
  }
  const [jobOfSameName, points] = await Promise.all([get(sweep), listPoints(cluster, sweep, namespace, signal)]);
  if (jobOfSameName) throw nameTaken(jobOfSameName, { reattach: true });
  if (points.length > 0 && !reattach) {
    const planned = new Map(jobs.map(({ job }) => [nameOf(job), job]));
    const isSame = points.every((point) => isSameSubmission(planned.get(nameOf(point)) ?? {}, point));
    throw sweepNameTaken(
      sweep,
      namespace,
      isSame ? 'It is the same submission. Add --reattach to continue it' : DIFFERS,
    );
  }
  // A point whose index has changed would run again under its new name, though it succeeded.
  const existing = new Map(points.map((point) => [nameOf(point), point]));
  for (const { job } of jobs) {
    const point = existing.get(nameOf(job));
    if (point && !point.metadata?.deletionTimestamp) checkSameSubmission(job, point);
  }
}

export const isSameSubmission = (planned: JobManifest, existing: JobManifest): boolean =>
  differences(planned, existing).length === 0;

export function checkSameSubmission(planned: JobManifest, existing: JobManifest): void {
  const differing = differences(planned, existing);
  if (differing.length === 0) return;
  const name = nameOf(existing);
  const parent = parentOf(existing);
  const options = parent ? "Repeat the sweep's command with new points last, use another name," : 'Use another name,';
  throw new UserError(`job/${name} exists, but is not the same submission; what differs: ${listed(differing)}`, {
    nextStep: `${options} or delete it first: kubectl kjob delete ${parent?.name ?? name} -n ${namespaceOf(existing)}`,
  });
}

/** Under another name, the same submission would do its work twice. */
export function nameTaken(job: Job, { reattach, isSame }: { reattach: boolean; isSame?: boolean }): UserError {
  const unlessSame = isSame === false ? DIFFERS : 'Use another name, add --reattach if it is the same submission';
  const options = isSame
    ? 'It is the same submission. Add --reattach to follow it'
    : reattach
      ? 'Use another name'
      : unlessSame;
  return new UserError(`job/${nameOf(job)} already exists in namespace ${namespaceOf(job)}`, {
    nextStep: `${options}, or delete it first: kubectl kjob delete ${nameOf(job)} -n ${namespaceOf(job)}`,
  });
}

/** Keeps only their metadata, to save memory. Empty where Jobs may not be listed. */
async function listPoints(
  cluster: Cluster,
  sweep: string,
  namespace: string,
  signal: AbortSignal,
): Promise<JobManifest[]> {
  const query = { resource: 'jobs', namespace, labelSelector: sweepKind.jobSelector(sweep) };
  const metadataOf = (raw: unknown): JobManifest => ({
    metadata: { ...(raw as JobManifest).metadata, managedFields: undefined },
  });
  const points = await cluster
    .listAs(metadataOf, query, signal, 'persistently')
    .catch(nullIfForbidden)
    .catch(rethrowExplained({ ...query, verb: 'list' }));
  return points?.items ?? [];
}

function sweepNameTaken(sweep: string, namespace: string, options: string): UserError {
  return new UserError(`the sweep "${sweep}" already exists in namespace ${namespace}`, {
    nextStep: `${options}, or delete it first: kubectl kjob delete ${sweep} -n ${namespace}`,
  });
}
