import { podTemplatesOf } from '../kinds/parent-kinds.ts';
import { nameOf } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import { hasAddedUserId } from './added-container.ts';
import { applySettings } from './apply-settings.ts';
import { withSharedCode, type Code } from './code.ts';
import { companionDifference } from './companions.ts';
import type { Draft, DraftPod, CoreObject } from './draft.ts';
import { targetContainer } from './edits/container.ts';
import { withImageDefaults, withProcessCount } from './edits/image-defaults.ts';
import { withLogWrapper } from './edits/log-to.ts';
import { withClusterDns } from './edits/ranks.ts';
import { withAttemptVariable } from './edits/restarts.ts';
import { withHeldProgram } from './edits/streams.ts';
import type { Upload } from './edits/uploads.ts';
import { asSinglePod, indexPoints } from './failed-indexes.ts';
import { checkJobName, identityOf } from './names.ts';
import { planParent } from './parents.ts';
import { checkPlanSize } from './plan-size.ts';
import type { Plan, PlannedJob } from './plan.ts';
import type { Params } from './settings/matrix.ts';
import type { JobSettings } from './settings/settings.ts';
import type { JobSource } from './sources/documents.ts';
import { withMarkOf, withSubmissionMarks } from './submission.ts';
import { checkPlaceholders, sweepPoints } from './sweep.ts';

/** Everything that was read from files and from the cluster. */
export type PlanInputs = {
  source: JobSource;
  uploads: Upload[];
  code?: Code;
  /** From `--matrix` and `--params`. */
  points: Params[] | undefined;
  /** From `--only-failed`. */
  indexes?: number[];
  /** Only for a Job made from `--image`: the keys that `--env-from` is known to bring. */
  importedKeys?: string[];
  /** Undefined assumes the newest Kubernetes. */
  serverMinor: number | undefined;
  notices: string[];
};

/** Whether kjob may have chosen a user id in this plan, so that it matters whether the cluster assigns them. */
export function mayHaveChosenUserId(settings: JobSettings, { jobs }: Plan): boolean {
  return (
    settings.restricted ||
    jobs.some(({ job }) => podTemplatesOf(job).some(({ spec }) => hasAddedUserId(spec as DraftPod)))
  );
}

/** The same plan for a cluster that assigns user ids. It keeps its hashes, so `--reattach` is the same everywhere. */
export function withoutChosenUserIds(plan: Plan, settings: JobSettings, inputs: PlanInputs): Plan {
  const { jobs } = buildPlan(settings, inputs, { assignsUserIds: true });
  return { ...plan, jobs: jobs.map((one, index) => ({ ...one, job: withMarkOf(plan.jobs[index]?.job, one.job) })) };
}

export function buildPlan(settings: JobSettings, inputs: PlanInputs, { assignsUserIds = false } = {}): Plan {
  const { source, uploads, code, points, indexes, serverMinor = Infinity } = inputs;
  const notices = new Set([...inputs.notices, ...source.notices]);
  // To Slurm, -c is the number of CPUs, and a number is also a valid name.
  if (/^\d+$/.test(settings.container ?? '')) {
    notices.add(`warning: -c names the container "${settings.container}"; for CPUs, use --cpu=${settings.container}`);
  }
  const { parents = [] } = source;
  const count = (points ?? indexes ?? source.drafts).length + parents.length;
  const editInputs = { uploads, code, serverMinor, assignsUserIds, isOneOfMany: count > 1, notices };
  let drafts = source.drafts.map((draft, position) => {
    const edited = applySettings(indexes ? asSinglePod(draft) : draft, settings, editInputs);
    if (position === 0) checkPlanSize(edited, count, Object.keys(points?.[0] ?? {}).length);
    return edited;
  });

  const template = points || indexes ? sweepTemplate(drafts, notices) : undefined;
  if (template && indexes) drafts = indexPoints(template, indexes);
  if (template && points) {
    for (const notice of checkPlaceholders(template, Object.keys(points[0] ?? {}), settings)) notices.add(notice);
    drafts = sweepPoints(template, points, settings);
  }
  for (const { job } of drafts) checkJobName(job);
  const plannedParents = parents.map((parent) => planParent(parent, settings, editInputs));
  return {
    companions: withoutOwned(source.companions, [...drafts, ...plannedParents]),
    // Defaults and wrappers are left out of the hashes, so that a release may change them and still reattach.
    jobs: [
      ...withSubmissionMarks(drafts).map((draft) =>
        withLogWrapper(withHeldProgram(withDefaults(draft, settings, inputs), settings), notices),
      ),
      ...plannedParents,
    ],
    sweep: template && nameOf(template.job),
    codeFiles: code?.files,
    notices: [...notices],
  };
}

function withDefaults(marked: Draft, settings: JobSettings, { source, importedKeys }: PlanInputs): Draft {
  const draft = withAttemptVariable(withClusterDns(marked));
  const original = source.drafts[0]?.job;
  if (!original) return draft;
  if (importedKeys) return withImageDefaults(draft, targetContainer(original, undefined).name ?? '', importedKeys);
  return settings.from?.kind === 'Job' ? withProcessCount(draft, original, settings) : draft;
}

function sweepTemplate([draft, ...others]: Draft[], notices: Set<string>): Draft {
  if (!draft || others.length > 0) {
    throw new UserError(`a sweep is made from one Job, and the manifests hold ${others.length + 1}`, {
      nextStep: 'Run a sweep for each.',
    });
  }
  if (draft.job.metadata.ownerReferences?.some(({ kind }) => kind === 'CronJob')) {
    notices.add('the CronJob owns these Jobs, and deletes finished ones beyond its history limits');
  }
  return withSharedCode(draft);
}

/**
 * A saved dry run includes the Service of `--nodes`. Drop it, so that the new Job owns it. Any other name clash is an
 * error.
 */
function withoutOwned(companions: CoreObject[], drafts: PlannedJob[]): CoreObject[] {
  const remaining = new Map(companions.map((companion) => [identityOf(companion), companion]));
  for (const object of drafts.flatMap(({ owned }) => owned)) {
    const companion = remaining.get(identityOf(object));
    if (companion && companionDifference(companion, object)) {
      throw new UserError(
        `${object.kind} "${nameOf(object)}" is in the manifests, and kjob creates one with the same name`,
        {
          nextStep: 'Remove it from the manifests, or rename the Job.',
        },
      );
    }
    remaining.delete(identityOf(object));
  }
  return [...remaining.values()];
}
