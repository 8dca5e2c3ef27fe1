import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import { applySettings } from './apply-settings.ts';
import type { Draft, Resource } from './draft.ts';
import type { Upload } from './edits/uploads.ts';
import { asSinglePod, indexPoints } from './failed-indexes.ts';
import { checkJobName } from './names.ts';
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
  indexes: number[] | undefined;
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
  checkOwnedNames(drafts, source.companions);
  return {
    companions: source.companions,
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

function checkOwnedNames(drafts: Draft[], companions: Resource[]): void {
  const identity = (object: Resource): string => [object.kind, namespaceOf(object), nameOf(object)].join('/');
  const taken = new Set(companions.map(identity));
  const clash = drafts.flatMap(({ owned }) => owned).find((object) => taken.has(identity(object)));
  if (!clash) return;
  throw new UserError(`${clash.kind} "${nameOf(clash)}" is in the manifests, and kjob makes one of that name`, {
    nextStep: 'Remove it from the manifests, or rename the Job.',
  });
}
