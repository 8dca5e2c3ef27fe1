import { parentOf } from '../kinds/kinds.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { differences } from '../manifest/submission.ts';
import { typedNameOf } from '../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { argumentFor, typedName } from '../state/names.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { decideReattach, isReplaceable, paramsKey, type ExistingJob, type TakenNameOptions } from './existing.ts';

/** The Job or the sweep that has a name which the run needs. `jobs` is empty where they cannot be read. */
export type NameHolder = {
  name: string;
  namespace: string;
  kind?: string;
  isSweep: boolean;
  jobs: readonly ExistingJob[];
};

export const holderText = (holder: NameHolder): string =>
  holder.isSweep ? `the sweep "${holder.name}"` : typedName(holder);

export function nameTaken(holder: NameHolder, planned: readonly PlannedJob[], options: TakenNameOptions): UserError {
  return new UserError(`${holderText(holder)} already exists in namespace ${holder.namespace}`, {
    nextStep: waysOut(holder, planned, options),
  });
}

/** `existing` is the one of the holder's Jobs that `--reattach` refuses. */
export function submissionDiffers(
  existing: ExistingJob,
  holder: NameHolder,
  planned: readonly PlannedJob[],
  options: TakenNameOptions,
): UserError {
  const name = nameOf(existing.job);
  const ours = planned.find(({ job }) => nameOf(job) === name)?.job ?? {};
  const hasMoved = holder.isSweep && paramsKey(ours) !== paramsKey(existing.job);
  const differing = listed([...(hasMoved ? ['parameters'] : []), ...differences(ours, existing.job)]);
  const status = options.replaceFailed
    ? { succeeded: 'succeeded', unfinished: 'has not finished', failed: 'exists' }
    : {};
  const problem = `${typedNameOf(existing.job)} ${status[existing.state] ?? 'exists'}, but is not the same submission; what differs: ${differing}`;
  const order = hasMoved ? 'A point is known by its position, so put new ones last. ' : '';
  return new UserError(problem, { nextStep: order + waysOut(holder, planned, options) });
}

export function notFinished(holder: NameHolder): UserError {
  const { name, namespace, jobs } = holder;
  const unfinished = jobs.filter((each) => !isReplaceable(each)).map(({ job }) => `${typedNameOf(job)}`);
  const subject = `${listed(unfinished, 4)} ${unfinished.length === 1 ? 'has' : 'have'}`;
  return new UserError(`${subject} not finished, so --replace leaves "${name}" as it is`, {
    nextStep: `Wait for its end, use another name, or delete it first: kubectl kjob delete ${argumentFor(holder)} -n ${namespace}`,
  });
}

/** Names only the flags that would be accepted, both beside this command line's and for these Jobs. */
function waysOut(holder: NameHolder, planned: readonly PlannedJob[], options: TakenNameOptions): string {
  const { reattach, replaceFailed, replace, deletesJobs } = options;
  const { name, namespace, jobs } = holder;
  const byName = new Map(planned.map(({ job }) => [typedNameOf(job), job]));
  const accepts = (withReplaceFailed: boolean): boolean =>
    jobs.length > 0 &&
    jobs.every((existing) => {
      const ours = byName.get(typedNameOf(existing.job));
      return ours !== undefined && decideReattach(ours, existing, withReplaceFailed) !== 'refuse';
    });
  const isNamed = planned.every(({ named }) => named);
  const mayReattach = isNamed && !deletesJobs && !replace;
  const isSame = accepts(false);
  const isFix =
    mayReattach && !replaceFailed && !isSame && accepts(true) && jobs.some(({ state }) => state === 'failed');
  const mayReplace = isNamed && !replace && jobs.length > 0 && jobs.every(isReplaceable) && isNamedBy(planned, name);
  const given = replaceFailed ? '--reattach --replace-failed' : '--reattach';
  const ways = [
    mayReattach && !reattach && isSame && `add --reattach to ${holder.isSweep ? 'continue' : 'follow'} it`,
    mayReattach && !reattach && jobs.length === 0 && 'add --reattach if it is the same submission',
    isFix &&
      (reattach || holder.isSweep) &&
      `add ${reattach ? '' : '--reattach '}--replace-failed to run what failed again`,
    mayReplace && `${reattach ? `use --replace instead of ${given}` : 'add --replace'} to delete it and run anew`,
    // Under another name, the same submission would do its work twice.
    !(isSame && mayReattach) && 'use another name',
    `or delete it first: kubectl kjob delete ${argumentFor(holder)} -n ${namespace}`,
  ];
  const sentence = ways.filter(Boolean).join(', ');
  return `${isSame ? 'It is the same submission. ' : ''}${sentence.replace(/^./, (first) => first.toUpperCase())}`;
}

/** False for a Job that only happens to have the name of a planned point. */
const isNamedBy = (planned: readonly PlannedJob[], name: string): boolean =>
  planned.some(({ job }) => (parentOf(job)?.name ?? nameOf(job)) === name);

export const jobAsHolder = (job: Job, jobs: readonly ExistingJob[]): NameHolder => ({
  name: nameOf(job),
  namespace: namespaceOf(job),
  kind: job.kind,
  isSweep: false,
  jobs,
});
