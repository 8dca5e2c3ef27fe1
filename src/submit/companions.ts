import { manifestRefOf, type Cluster } from '../cluster/cluster.ts';
import { nullIfForbidden } from '../cluster/errors.ts';
import { companionDifference } from '../manifest/companions.ts';
import type { Plan } from '../manifest/plan.ts';
import { nameOf } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { createOnce, dryRunCreate } from './create.ts';
import { nameTaken } from './names.ts';

const ROLLBACK_TIMEOUT_MS = 5000;

/**
 * Creates the ConfigMaps, Secrets and so on that came in the Jobs' manifests, once dry runs show that the server takes
 * them all. Resolves to those that are new.
 */
export async function createCompanions(
  cluster: Cluster,
  plan: Plan,
  reattach: boolean,
  signal: AbortSignal,
): Promise<Manifest[]> {
  const absent = [];
  for (const companion of plan.companions) if (await needsCreating(cluster, companion, signal)) absent.push(companion);
  const onlyJob = plan.jobs.length === 1 ? plan.jobs[0]?.job : undefined;
  if (absent.length > 0 && onlyJob && !(await dryRunCreate(cluster, onlyJob, signal)) && !reattach) {
    throw nameTaken(onlyJob, { reattach });
  }
  const created: Manifest[] = [];
  try {
    for (const companion of absent) {
      const { kind, object } = await createOnce(cluster, companion, signal);
      if (kind === 'created') created.push(object);
      else checkEqual(companion, object);
    }
    return created;
  } catch (error) {
    await deleteCompanions(cluster, created);
    throw error;
  }
}

export async function deleteCompanions(cluster: Cluster, created: readonly Manifest[]): Promise<void> {
  const signal = cluster.clock.timeout(ROLLBACK_TIMEOUT_MS);
  await Promise.all(
    created.map((object) => {
      const { resource, name } = manifestRefOf(object);
      return cluster.delete(resource, object, signal).catch(ignoreError(`delete ${resource}/${name}`));
    }),
  );
}

/** False where an equal object exists. Rejects where the server would reject it, or has a different one of its name. */
export async function needsCreating(cluster: Cluster, companion: Manifest, signal: AbortSignal): Promise<boolean> {
  const existing = await cluster.get<Manifest>(manifestRefOf(companion), signal).catch(nullIfForbidden);
  if (!existing && (await dryRunCreate(cluster, companion, signal))) return true;
  checkEqual(companion, existing ?? undefined);
  return false;
}

function checkEqual(planned: Manifest, existing: Manifest | undefined): void {
  const difference = existing
    ? companionDifference(planned, existing)
    : `you may not get ${manifestRefOf(planned).resource} to compare it`;
  if (difference === undefined) return;
  const problem = `${planned.kind} "${nameOf(planned)}" already exists, and kjob overwrites nothing: ${difference}`;
  throw new UserError(problem, { nextStep: 'Rename it, take it out of the file, or update it with kubectl apply.' });
}
