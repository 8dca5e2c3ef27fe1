import { condition, trueCondition, type Job } from '../objects/kubernetes.ts';
import { JOB_SET_LABEL } from '../objects/marks.ts';
import type { ParentDetails } from '../objects/parent-details.ts';
import type { ChildRole } from '../objects/parent.ts';
import { listOf, number, record, text } from '../objects/shape.ts';
import { conditions } from '../objects/trim.ts';
import { fieldsOf } from './parent-fields.ts';
import type { ParentKind, PodTemplate } from './parent-kind.ts';

const OWN_CONTROLLER = 'jobset.sigs.k8s.io/jobset-controller';

const jobSpec = record({ parallelism: number, completions: number, template: (template: unknown) => template });
const shape = record({
  spec: record({
    managedBy: text,
    replicatedJobs: listOf(record({ name: text, replicas: number, template: record({ spec: jobSpec }) })),
  }),
  status: record({ conditions, restarts: number, replicatedJobsStatus: listOf(record({ ready: number })) }),
});

/** Groups of Jobs that start, restart and end together. */
export const jobSetKind: ParentKind = {
  kind: 'JobSet',
  apiVersion: 'jobset.x-k8s.io/v1alpha2',

  summarize(object, name) {
    const jobSet = shape(object) ?? {};
    const { managedBy, replicatedJobs = [] } = jobSet.spec ?? {};
    const [failed, completed] = [trueCondition(jobSet, 'Failed'), trueCondition(jobSet, 'Completed')];
    const podCounts = replicatedJobs.map(({ replicas = 1, template }) => {
      const { parallelism = 1, completions = Infinity } = template?.spec ?? {};
      return replicas * Math.min(parallelism, completions);
    });
    return {
      ...jobSetChildren(name, failed?.message),
      verdict: failed ? { ...failed, type: 'Failed' } : completed && { ...completed, type: 'Complete' },
      suspension: condition(jobSet, 'Suspended'),
      groups: replicatedJobs.flatMap((group) => group.name ?? []),
      restarts: jobSet.status?.restarts,
      podCount: podCounts.reduce((sum, count) => sum + count, 0),
      readyJobs: jobSet.status?.replicatedJobsStatus?.reduce((sum, { ready = 0 }) => sum + ready, 0),
      template: replicatedJobs[0]?.template?.spec?.template,
      managedBy: managedBy === OWN_CONTROLLER ? undefined : managedBy,
    };
  },

  roleOf: roleInJobSet,

  mapPods(manifest, edit) {
    const groups: unknown[] = Array.isArray(manifest.spec['replicatedJobs']) ? manifest.spec['replicatedJobs'] : [];
    const replicatedJobs = groups.map(fieldsOf).map((group) => {
      const job = fieldsOf(group['template']);
      const spec = fieldsOf(job['spec']);
      const template = edit(spec['template'] as PodTemplate, text(group['name']) ?? '');
      return { ...group, template: { ...job, spec: { ...spec, template } } };
    });
    return { ...manifest, spec: { ...manifest.spec, replicatedJobs } };
  },

  applySettings(manifest, { retries, ttl }) {
    const spec = { ...manifest.spec };
    if (retries !== undefined) spec['failurePolicy'] = { ...fieldsOf(spec['failurePolicy']), maxRestarts: retries };
    if (ttl !== undefined) spec['ttlSecondsAfterFinished'] = ttl || undefined;
    return { ...manifest, spec };
  },

  refusedFlags: {
    nodes: 'each of its groups has its own size',
    deadline: 'only its Jobs have deadlines; in a queue, --max-exec-time limits the whole',
  },
};

/** How the children of a JobSet are found. `failure` is the message of its `Failed` condition. */
export function jobSetChildren(name: string, failure = ''): ParentDetails {
  const selector = `${JOB_SET_LABEL.name}=${name}`;
  return {
    owners: [{ kind: 'JobSet', name }],
    jobSelector: selector,
    podSelectors: [selector],
    failedJob: /\(first failed job: (\S+)\)/.exec(failure)?.[1],
  };
}

export function roleInJobSet({ metadata }: Job): ChildRole {
  const labels = metadata?.labels ?? {};
  return {
    group: labels[JOB_SET_LABEL.group] ?? '',
    replica: Number(labels[JOB_SET_LABEL.replicas]) > 1 ? Number(labels[JOB_SET_LABEL.replica]) || 0 : undefined,
    restart: Number(labels[JOB_SET_LABEL.restart]) || 0,
  };
}
