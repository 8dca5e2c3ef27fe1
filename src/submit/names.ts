import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { rethrowExplained } from '../cluster/errors.ts';
import type { Plan } from '../manifest/plan.ts';
import { differences } from '../manifest/submission.ts';
import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { unlessForbidden } from './create.ts';

/** Jobs and sweeps share their names, since every command takes either. */
export async function checkNames(
  cluster: Cluster,
  { sweep, jobs }: Plan,
  reattach: boolean,
  signal: AbortSignal,
): Promise<void> {
  const [first, second] = jobs;
  if (!first) return;
  // If this fails, so will the create, which then says why.
  const find = (name: string): Promise<JobManifest | undefined> =>
    cluster.get<JobManifest>({ ...resourceRefOf('jobs', first.job), name }, signal, 'never').catch(() => undefined);
  if (sweep === undefined) {
    const point = first.named && !second ? await find(`${nameOf(first.job)}-0`) : undefined;
    if (point?.metadata?.labels?.[MARK.sweep] === nameOf(first.job)) throw sweepNameTaken(point, 'Use another name');
    return;
  }
  const [namesake, points] = await Promise.all([find(sweep), pointsOf(cluster, sweep, namespaceOf(first.job), signal)]);
  if (namesake) throw nameTaken(namesake, { reattach: true });
  if (points[0] && !reattach) throw sweepNameTaken(points[0], 'Use another name, add --reattach to carry it on');
  // Points that have moved to other positions would run again there, though they succeeded.
  const existing = new Map(points.map((point) => [nameOf(point), point]));
  for (const { job } of jobs) {
    const point = existing.get(nameOf(job));
    if (point && !point.metadata?.deletionTimestamp) checkSameSubmission(job, point);
  }
}

export function checkSameSubmission(planned: JobManifest, existing: JobManifest): void {
  const differing = differences(planned, existing);
  if (differing.length === 0) return;
  const name = nameOf(existing);
  const sweep = existing.metadata?.labels?.[MARK.sweep];
  const others = sweep ? "Repeat the sweep's command with new points last, use another name," : 'Use another name,';
  throw new UserError(`job/${name} exists, but is not the same submission; what differs: ${listed(differing)}`, {
    nextStep: `${others} or delete it first: kubectl kjob delete ${sweep ?? name} -n ${namespaceOf(existing)}`,
  });
}

export function nameTaken(job: JobManifest, { reattach }: { reattach: boolean }): UserError {
  const others = `Use another name, ${reattach ? '' : 'add --reattach to follow it, '}or delete it first`;
  return new UserError(`job/${nameOf(job)} already exists in namespace ${namespaceOf(job)}`, {
    nextStep: `${others}: kubectl kjob delete ${nameOf(job)} -n ${namespaceOf(job)}`,
  });
}

/** Only their metadata. None where Jobs may not be listed. */
async function pointsOf(
  cluster: Cluster,
  sweep: string,
  namespace: string,
  signal: AbortSignal,
): Promise<JobManifest[]> {
  const place = { resource: 'jobs', namespace, labelSelector: `${MARK.sweep}=${sweep}` };
  const metadataOf = (raw: unknown): JobManifest => ({
    metadata: { ...(raw as JobManifest).metadata, managedFields: undefined },
  });
  const listing = cluster.listAs(metadataOf, place, signal, 'persistently').catch(unlessForbidden);
  return (await listing.catch(rethrowExplained({ ...place, verb: 'list' })))?.items ?? [];
}

function sweepNameTaken(point: JobManifest, others: string): UserError {
  const [sweep, namespace] = [point.metadata?.labels?.[MARK.sweep], namespaceOf(point)];
  return new UserError(`the sweep "${sweep}" already exists in namespace ${namespace}`, {
    nextStep: `${others}, or delete it first: kubectl kjob delete ${sweep} -n ${namespace}`,
  });
}
