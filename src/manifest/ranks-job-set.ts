import { jobSetKind } from '../kinds/job-set.ts';
import { maxRestartsOf, rankCountOf } from '../objects/job.ts';
import { nameOf } from '../objects/kubernetes.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { COMPLETION_INDEX, JOB_SET_LABEL, MARK } from '../objects/marks.ts';
import type { CoreObject, DraftJob, EnvVar } from './draft.ts';
import { fromAnnotation } from './edits/restarts.ts';
import { withoutKeys } from './json.ts';
import type { PlannedJob } from './plan.ts';
import { firstRankAddress } from './rename.ts';
import { mapContainers } from './sweep.ts';

/** Each group becomes a pod set, and Kueue refuses a Workload that has more. */
const MAX_GROUPS = 8;
const ALL_RANKS = 'ranks';
const MAX_NAME_LENGTH = 63;

type ReplicatedJob = { name: string; replicas: 1; template: Pick<DraftJob, 'metadata' | 'spec'> };

/**
 * A pod of an Indexed Job is named after that Job, which in a JobSet is `NAME-GROUP-0`. So a rank keeps the host name
 * `NAME-i` only in a Job of its own. But Kueue places each group in a topology by itself.
 */
function keepsHostNames(job: JobManifest): boolean {
  const annotations = Object.keys(job.spec?.template?.metadata?.annotations ?? {});
  return rankCountOf(job) <= MAX_GROUPS && !annotations.some((key) => /^kueue\.x-k8s\.io\/podset-/.test(key));
}

/** Undefined where the ranks have the same host names as in a Job. */
export function hostNamesNotice(job: JobManifest): string | undefined {
  if (keepsHostNames(job)) return undefined;
  const name = nameOf(job);
  return `in this JobSet, rank i has the address ${name}-${ALL_RANKS}-0-i.${name}, and MASTER_ADDR is set to match`;
}

/** The JobSet's webhook checks the names that it will give to its Jobs, and to the pods of an Indexed one. */
export function isNameTooLong(job: JobManifest): boolean {
  const last = rankCountOf(job) - 1;
  const suffix = keepsHostNames(job) ? `-rank${last}-0` : `-${ALL_RANKS}-0-${last}-abcde`;
  return nameOf(job).length + suffix.length > MAX_NAME_LENGTH;
}

/** The Job of `--nodes --retries` as a JobSet, whose controller restarts the ranks. It keeps the Job's marks. */
export function asJobSet(planned: PlannedJob): PlannedJob {
  const job = withJobSetFields(planned.job as DraftJob);
  const { suspend, ttlSecondsAfterFinished, managedBy, ...spec } = job.spec;
  const marks = Object.entries(job.metadata.annotations ?? {}).filter(
    ([key]) => key === MARK.nodes || key === MARK.result,
  );
  const template = { metadata: { annotations: Object.fromEntries(marks) }, spec };
  const jobSet = {
    apiVersion: jobSetKind.apiVersion,
    kind: jobSetKind.kind,
    metadata: job.metadata,
    spec: {
      suspend,
      ttlSecondsAfterFinished,
      // A Job's own default has no meaning for a JobSet.
      managedBy: managedBy === 'kubernetes.io/job-controller' ? undefined : managedBy,
      // The controller would make no Service where the name is taken, and say nothing. So kjob makes it, as for a Job.
      network: { enableDNSHostnames: false },
      failurePolicy: {
        maxRestarts: maxRestartsOf(job),
        // Otherwise a new rank could meet an old one that is still stopping.
        restartStrategy: 'BlockingRecreate',
        rules: [{ name: 'deadline', action: 'FailJobSet', onJobFailureReasons: ['DeadlineExceeded'] }],
      },
      replicatedJobs: keepsHostNames(job)
        ? Array.from({ length: rankCountOf(job) }, (_, rank) => groupOfOneRank(template, nameOf(job), rank))
        : [groupOfAllRanks(template, nameOf(job))],
    },
  };
  return { ...planned, job: jobSet, owned: planned.owned.map((object) => selectingJobSet(object, job)) };
}

/** Points the variables that read a Job's name and kjob's count of restarts at the JobSet's own. */
function withJobSetFields(job: DraftJob): DraftJob {
  const paths = new Map([
    ["metadata.labels['job-name']", `metadata.labels['${JOB_SET_LABEL.name}']`],
    [`metadata.annotations['${MARK.restartAttempt}']`, `metadata.labels['${JOB_SET_LABEL.restart}']`],
  ]);
  const edited = mapVariables(job, (variable) => {
    const fieldPath = paths.get(variable.valueFrom?.fieldRef?.fieldPath ?? '');
    return fieldPath ? { name: variable.name, valueFrom: { fieldRef: { fieldPath } } } : variable;
  });
  const { metadata, spec } = edited.spec.template;
  const annotations = withoutKeys(metadata?.annotations, [MARK.restartAttempt]);
  return { ...edited, spec: { ...edited.spec, template: { metadata: { ...metadata, annotations }, spec } } };
}

/** Its pod gets by hand what an Indexed Job would give it: the host name, the annotation and the variable. */
function groupOfOneRank(template: ReplicatedJob['template'], name: string, rank: number): ReplicatedJob {
  const index = fromAnnotation('JOB_COMPLETION_INDEX', COMPLETION_INDEX);
  const { spec } = mapContainers(template, (container) =>
    container.env?.some((variable) => variable.name === index.name)
      ? container
      : { ...container, env: [...(container.env ?? []), index] },
  );
  const annotations = { ...spec.template.metadata?.annotations, [COMPLETION_INDEX]: String(rank) };
  const pod = {
    metadata: { ...spec.template.metadata, annotations },
    spec: { ...spec.template.spec, hostname: `${name}-${rank}` },
  };
  const one = { ...spec, completionMode: 'NonIndexed', completions: 1, parallelism: 1, template: pod };
  return { name: `rank${rank}`, replicas: 1, template: { ...template, spec: one } };
}

function groupOfAllRanks(template: ReplicatedJob['template'], name: string): ReplicatedJob {
  const address = `${name}-${ALL_RANKS}-0-0.${name}`;
  const withAddress = (variable: EnvVar): EnvVar =>
    variable.value === firstRankAddress(name) ? { ...variable, value: address } : variable;
  return { name: ALL_RANKS, replicas: 1, template: mapVariables(template, withAddress) };
}

function mapVariables(job: DraftJob, change: (variable: EnvVar) => EnvVar): DraftJob {
  return mapContainers(job, (container) => ({ ...container, env: container.env?.map(change) }));
}

function selectingJobSet(object: CoreObject, job: DraftJob): CoreObject {
  if (object.kind !== 'Service') return object;
  return { ...object, spec: { ...object.spec, selector: { [JOB_SET_LABEL.name]: nameOf(job) } } };
}
