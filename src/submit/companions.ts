import { jobRefOf, manifestRefOf, type Cluster } from '../cluster/cluster.ts';
import { hasCode, nullIfForbidden, rethrowExplained } from '../cluster/errors.ts';
import { companionDifference } from '../manifest/companions.ts';
import type { Plan } from '../manifest/plan.ts';
import { typedNameOf } from '../objects/job.ts';
import { nameOf } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { UnknownOutcome } from '../wait/errors.ts';
import { createOnce, dryRunCreate } from './create.ts';
import { isBeingDeleted, isSameSubmission, type TakenNameOptions } from './existing.ts';
import { jobNameTaken } from './names.ts';
import { rollBack, ROLLBACK_TIMEOUT_MS } from './roll-back.ts';

/** The ConfigMaps, Secrets and so on that came in the Jobs' manifests. No Job owns them, so they outlive it. */
export class Companions {
  readonly #cluster: Cluster;
  readonly #plan: Plan;
  #created: Manifest[] = [];
  #uncertain: Manifest[] = [];

  constructor(cluster: Cluster, plan: Plan) {
    this.#cluster = cluster;
    this.#plan = plan;
  }

  /** Those that this run has created, and has not deleted again. */
  get created(): readonly Manifest[] {
    return this.#created;
  }

  /** Those whose create was sent and never answered. */
  get uncertain(): readonly Manifest[] {
    return this.#uncertain;
  }

  /** Creates those that are absent, once dry runs show that the server takes them all. */
  async create(names: TakenNameOptions, signal: AbortSignal): Promise<void> {
    const [cluster, { companions, jobs }] = [this.#cluster, this.#plan];
    const absent = [];
    for (const companion of companions)
      if (await needsCreating(cluster, companion, companions, signal)) absent.push(companion);
    const onlyJob = jobs.length === 1 ? jobs[0] : undefined;
    const isTaken = absent.length > 0 && onlyJob && !(await dryRunCreate(cluster, onlyJob.job, signal));
    if (isTaken && !names.reattach && !names.replace) throw await jobNameTaken(cluster, onlyJob, names, signal);
    for (const companion of absent) {
      const { kind, object } = await createOnce(cluster, companion, signal).catch((error: unknown) => {
        if (!(error instanceof UnknownOutcome)) throw error;
        this.#uncertain.push(companion);
        throw error.cause;
      });
      if (kind === 'created') this.#created.push(object);
      else checkEqual(companion, object);
    }
  }

  /** For a run that submitted no Job. If another run has submitted the same meanwhile, they are now that run's. */
  async rollBack(): Promise<void> {
    const created = this.#created;
    if (created.length === 0) return;
    const deleteOne = (object: Manifest): Promise<boolean> =>
      rollBack(this.#cluster, manifestRefOf(object).resource, object);
    if (await this.#isSubmittedByAnother()) {
      this.#created = [];
      return;
    }
    const deleted = await Promise.all(created.map(deleteOne));
    this.#created = created.filter((_, index) => !deleted[index]);
  }

  async #isSubmittedByAnother(): Promise<boolean> {
    const first = this.#plan.jobs[0]?.job ?? {};
    const existing = await this.#cluster
      .get<JobManifest>(jobRefOf(first), this.#cluster.clock.timeout(ROLLBACK_TIMEOUT_MS), 'briefly')
      .catch(ignoreError(`get ${typedNameOf(first)}`));
    return existing !== undefined && !isBeingDeleted(existing) && isSameSubmission(first, existing);
  }
}

/** False where an equal object exists. Rejects where the server would reject it, or has a different one of its name. */
export async function needsCreating(
  cluster: Cluster,
  companion: Manifest,
  all: readonly Manifest[],
  signal: AbortSignal,
): Promise<boolean> {
  const ref = manifestRefOf(companion);
  const get = (): Promise<Manifest | null | undefined> =>
    cluster
      .get<Manifest>(ref, signal)
      .catch(nullIfForbidden)
      .catch(rethrowExplained({ ...ref, verb: 'get' }));
  const isAccepted = (): Promise<unknown> =>
    dryRunCreate(cluster, companion, signal).catch((error: unknown) => {
      if (lacksOnlyItsRole(companion, all, error)) return true;
      throw error;
    });
  let existing = await get();
  if (!existing && (await isAccepted())) return true;
  // Another run has created it between the two requests, and may have deleted it again since.
  if (existing === undefined) existing = await get();
  if (existing === undefined) return true;
  checkEqual(companion, existing ?? undefined);
  return false;
}

/** Unless the user may bind any Role, the server refuses a RoleBinding, dry run or not, until its Role exists. */
function lacksOnlyItsRole(companion: Manifest, all: readonly Manifest[], error: unknown): boolean {
  const { roleRef } = companion as { roleRef?: { kind?: string; name?: string } };
  const cause = error instanceof UserError ? error.cause : undefined;
  const isComing = all.some((other) => other.kind === roleRef?.kind && nameOf(other) === roleRef?.name);
  return isComing && hasCode(cause, 404) && /^role(binding)?s\./.test(cause.message);
}

function checkEqual(planned: Manifest, existing: Manifest | undefined): void {
  const problem = `${planned.kind} "${nameOf(planned)}" already exists, and kjob overwrites nothing`;
  if (!existing) {
    throw new UserError(`${problem}: you may not get ${manifestRefOf(planned).resource} to compare it`, {
      nextStep: 'Take it out of the file, or ask for the permission.',
    });
  }
  const difference = companionDifference(planned, existing);
  if (difference === undefined) return;
  throw new UserError(`${problem}: ${difference}`, {
    nextStep: 'Rename it, take it out of the file, or update it with kubectl apply.',
  });
}
