import { complementOf, countIndexes, indexesIn, parseIndexRanges } from '../support/index-ranges.ts';
import { nameOf, namespaceOf, trueCondition } from '../objects/kubernetes.ts';
import { MARK, COMPLETION_INDEX } from '../objects/marks.ts';
import { UserError } from '../support/errors.ts';
import type { Draft, DraftJob } from './draft.ts';
import { literalEnvVar, withVariables } from './edits/variables.ts';
import { withoutKeys } from './json.ts';
import { PARTIAL_ADMISSION } from './partial-admission.ts';
import { MAX_JOBS } from './plan.ts';
import { asPoint, mapContainers } from './sweep.ts';

const INDEX_VARIABLE = 'JOB_COMPLETION_INDEX';

/** The indexes of a finished Indexed Job that did not succeed, including those that never started. */
export function failedIndexes(job: DraftJob): number[] {
  const name = `job/${nameOf(job)}`;
  if (job.spec.completionMode !== 'Indexed' || job.metadata.annotations?.[MARK.nodes]) {
    throw new UserError(`${name} is not an array`, { nextStep: 'Leave out --only-failed to run all of it again.' });
  }
  const hasFailed = trueCondition(job, 'Failed') !== undefined;
  if (!hasFailed && !trueCondition(job, 'Complete')) {
    throw new UserError(`${name} has not ended, so more of its indexes may yet fail or succeed`, {
      nextStep: `Wait for it with: kubectl kjob wait ${nameOf(job)} -n ${namespaceOf(job)}`,
    });
  }
  const ranges = hasFailed
    ? complementOf(parseIndexRanges(job.status?.completedIndexes), job.spec.completions ?? 0)
    : parseIndexRanges(job.status?.failedIndexes);
  const count = countIndexes(ranges);
  if (count === 0 || count > MAX_JOBS) {
    const found = count === 0 ? 'no failed index' : `${count} failed indexes, and one run can submit ${MAX_JOBS} Jobs`;
    throw new UserError(`${name} has ${found}`, { nextStep: 'Leave out --only-failed to run all of it again.' });
  }
  return indexesIn(ranges);
}

/** The Indexed Job as a single-pod Job, whose backoffLimit is the old per-index limit. */
export function asSinglePod(draft: Draft): Draft {
  const { completionMode: _mode, maxFailedIndexes: _maxFailed, successPolicy: _success, ...indexed } = draft.job.spec;
  const { backoffLimitPerIndex, backoffLimit, podFailurePolicy, ...spec } = indexed;
  const rules = podFailurePolicy?.rules?.map((rule) =>
    rule.action === 'FailIndex' ? { ...rule, action: 'FailJob' } : rule,
  );
  const counts = { completions: 1, parallelism: 1, backoffLimit: backoffLimitPerIndex ?? backoffLimit };
  const annotations = withoutKeys(draft.job.metadata.annotations, PARTIAL_ADMISSION);
  const metadata = { ...draft.job.metadata, annotations };
  return {
    ...draft,
    job: { ...draft.job, metadata, spec: { ...spec, ...counts, podFailurePolicy: rules && { rules } } },
  };
}

/** One Job for each index, with the env var, label and annotation that the Job controller would have set. */
export function indexPoints(draft: Draft, indexes: number[]): Draft[] {
  return indexes.map((index) => {
    const text = String(index);
    const point = asPoint(draft, { version: 1, index, size: indexes.length, params: { [INDEX_VARIABLE]: text } });
    const job = mapContainers(point.job, (container) => ({
      ...container,
      env: withVariables(container.env, [literalEnvVar(INDEX_VARIABLE, text)]),
    }));
    const { metadata } = job.spec.template;
    job.spec.template.metadata = {
      ...metadata,
      labels: { ...metadata?.labels, [COMPLETION_INDEX]: text },
      annotations: { ...metadata?.annotations, [COMPLETION_INDEX]: text },
    };
    return { ...point, job };
  });
}
