import { nameOf } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import { applySettings } from './apply-settings.ts';
import { companionDifference } from './companions.ts';
import type { Draft, Resource } from './draft.ts';
import type { Upload } from './edits/uploads.ts';
import { asSinglePod, indexPoints } from './failed-indexes.ts';
import { checkJobName, identityOf } from './names.ts';
import type { Plan } from './plan.ts';
import type { Params } from './settings/matrix.ts';
import type { Settings } from './settings/settings.ts';
import type { Source } from './sources/documents.ts';
import { withSubmissionMarks } from './submission.ts';
import { checkPlaceholders, sweepPoints } from './sweep.ts';

/** All that was read from files and the cluster. */
export type Inputs = {
  source: Source;
  uploads: Upload[];
  /** Of `--matrix` and `--params`. */
  points: Params[] | undefined;
  /** Of `--only-failed`. */
  indexes?: number[];
  /** Undefined counts as current. */
  serverMinor: number | undefined;
  notices: string[];
};

export function buildPlan(settings: Settings, inputs: Inputs): Plan {
  const { source, uploads, points, indexes, serverMinor = Infinity } = inputs;
  const notices = new Set([...inputs.notices, ...source.notices]);
  let drafts = source.drafts.map((draft) =>
    applySettings(indexes ? asSinglePod(draft) : draft, settings, { uploads, serverMinor, notices }),
  );

  const template = points || indexes ? sweepTemplate(drafts, notices) : undefined;
  if (template && indexes) drafts = indexPoints(template, indexes);
  if (template && points) {
    for (const notice of checkPlaceholders(template, Object.keys(points[0] ?? {}), settings)) notices.add(notice);
    drafts = sweepPoints(template, points, settings);
  }
  for (const { job } of drafts) checkJobName(job);
  return {
    companions: withoutOwned(source.companions, drafts),
    jobs: withSubmissionMarks(drafts),
    sweep: template && nameOf(template.job),
    notices: [...notices],
  };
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
  return draft;
}

/** A saved dry run lists the Service of `--nodes`, which its Job is to own again. Any other clash is refused. */
function withoutOwned(companions: Resource[], drafts: Draft[]): Resource[] {
  const remaining = new Map(companions.map((companion) => [identityOf(companion), companion]));
  for (const object of drafts.flatMap(({ owned }) => owned)) {
    const companion = remaining.get(identityOf(object));
    if (companion && companionDifference(companion, object)) {
      throw new UserError(`${object.kind} "${nameOf(object)}" is in the manifests, and kjob makes one of that name`, {
        nextStep: 'Remove it from the manifests, or rename the Job.',
      });
    }
    remaining.delete(identityOf(object));
  }
  return [...remaining.values()];
}
