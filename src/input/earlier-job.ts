import { chunkSuffixOf } from '../manifest/code.ts';
import type { DraftJob, CoreObject } from '../manifest/draft.ts';
import { headlessService } from '../manifest/edits/ranks.ts';
import { ownedName } from '../manifest/names.ts';
import { referencesOf, type Reference } from '../manifest/references.ts';
import type { EarlierJob } from '../manifest/sources/earlier-job.ts';
import { asDraftJob } from '../manifest/sources/schema.ts';
import { nameOf, owningJobUid, uidOf } from '../objects/kubernetes.ts';
import { KUEUE_LABEL, MARK } from '../objects/marks.ts';
import { UserError } from '../support/errors.ts';
import type { PlanContext } from './context.ts';

/** Reads the Job of `--from job/NAME`, its Workloads, and the objects that it both references and owns. */
export async function readEarlierJob(name: string, context: PlanContext): Promise<EarlierJob> {
  const found = await context.getObject('Job', name).catch(async (error: unknown) => {
    const point = await context.findObject('Job', `${name}-0`);
    throw point?.metadata?.labels?.[MARK.sweep] === name ? sweepCannotBeCopied(name) : error;
  });
  const job = asDraftJob(found, `job/${name}`);
  const [workloads, owned] = await Promise.all([
    job.metadata.labels?.[KUEUE_LABEL.queue] ? context.workloadsOf(job) : [],
    Promise.all(referencesOf(job.spec.template.spec).map((reference) => readIfOwned(job, reference, context))),
  ]);
  return { job, workloads, owned: owned.filter((object) => object !== undefined) };
}

async function readIfOwned(
  job: DraftJob,
  { kind, name }: Reference,
  context: PlanContext,
): Promise<CoreObject | undefined> {
  if (kind === 'Service' && job.metadata.annotations?.[MARK.nodes]) return headlessService(job);
  // Objects that kjob created are garbage-collected with the old Job, so failing to copy one is an error.
  const isCreatedByKjob = name.startsWith(ownedName(nameOf(job), '')) || chunkSuffixOf(name) !== undefined;
  const object = await (isCreatedByKjob ? context.getObject(kind, name) : context.findObject(kind, name));
  return object && (isCreatedByKjob || owningJobUid(object) === uidOf(job))
    ? { ...object, apiVersion: 'v1', kind }
    : undefined;
}

function sweepCannotBeCopied(name: string): UserError {
  return new UserError(`"${name}" is a sweep, and --from copies one Job`, {
    nextStep: `Name a point, such as job/${name}-0, or repeat the sweep's command with --reattach --replace-failed.`,
  });
}
