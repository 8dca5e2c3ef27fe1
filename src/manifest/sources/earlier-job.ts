import { byCreation, nameOf } from '../../objects/kubernetes.ts';
import type { Manifest } from '../../objects/manifest.ts';
import { KUEUE_LABEL } from '../../objects/marks.ts';
import type { DraftJob, JobSpec, CoreObject } from '../draft.ts';
import { isObject } from '../json.ts';
import { randomName } from '../names.ts';
import { MIN_PARALLELISM, COMPLETIONS_EQUAL_PARALLELISM } from '../partial-admission.ts';
import { renameDraft } from '../rename.ts';
import type { JobSource } from './documents.ts';
import { asResubmittable, userMetadata } from './exported.ts';

type PodSet = { count?: number; template?: JobSpec['template'] };

export type EarlierJob = { job: DraftJob; workloads: Manifest[]; owned: CoreObject[] };

/** The Job as it was submitted, under a new name, with copies of the objects that it owns. */
export function sourceFromEarlierJob({ job, workloads, owned }: EarlierJob, name: string | undefined): JobSource {
  const workload = workloads.toSorted(byCreation).at(-1) as { spec?: { podSets?: PodSet[] } } | undefined;
  const podSet = workload?.spec?.podSets?.[0];
  const { suspend: _suspend, ...spec } = podSet ? beforeAdmission(job, podSet) : job.spec;
  const copy = asResubmittable({ ...job, apiVersion: 'batch/v1', kind: 'Job', spec });
  const draft = { job: copy, owned: owned.map(copyOf), named: name !== undefined };
  return {
    drafts: [renameDraft(draft, name ?? randomName(nameOf(job)))],
    companions: [],
    notices: !podSet && mayHaveAdmissionChanges(job) ? [unreadableWorkloadNotice(job)] : [],
  };
}

/**
 * At admission Kueue writes the flavor's node selector and tolerations into the Job, and on partial admission lowers
 * its parallelism. The Workload's pod set has the original values.
 */
function beforeAdmission({ metadata, spec }: DraftJob, { count = 0, template }: PodSet): DraftJob['spec'] {
  const wasReduced = isPartial({ metadata }) && count > (spec.parallelism ?? 1);
  const tiesCompletions = /^(t|true|1)$/i.test(metadata.annotations?.[COMPLETIONS_EQUAL_PARALLELISM] ?? '');
  const counts = wasReduced ? { parallelism: count, ...(tiesCompletions && { completions: count }) } : {};
  if (!template?.spec) return { ...spec, ...counts };
  const { nodeSelector, tolerations, schedulingGates } = template.spec;
  const pod = { ...spec.template.spec, nodeSelector, tolerations, schedulingGates };
  return { ...spec, ...counts, template: { metadata: template.metadata, spec: pod } };
}

function isPartial({ metadata }: Manifest): boolean {
  return metadata?.annotations?.[MIN_PARALLELISM] !== undefined;
}

function mayHaveAdmissionChanges(job: DraftJob): boolean {
  const { nodeSelector, tolerations } = job.spec.template.spec;
  const wasAdmitted = job.metadata.labels?.[KUEUE_LABEL.queue] !== undefined && !job.spec.suspend;
  return wasAdmitted && (Boolean(nodeSelector ?? tolerations) || isPartial(job));
}

function unreadableWorkloadNotice(job: DraftJob): string {
  const kept = 'the copy keeps any node selector, tolerations and parallelism that Kueue chose';
  return `the Workload of job/${nameOf(job)} cannot be read, so ${kept}`;
}

function copyOf(object: CoreObject): CoreObject {
  const { status: _status, ...copy } = { ...object, metadata: userMetadata(object) } as CoreObject & {
    status?: unknown;
  };
  if (!copy.spec) return copy;
  // A Service's addresses and node ports belong to the old one.
  const { clusterIP, clusterIPs: _addresses, healthCheckNodePort: _port, ports, ...spec } = copy.spec;
  const portsWithoutNodePorts = Array.isArray(ports)
    ? ports.filter(isObject).map(({ nodePort: _taken, ...port }) => port)
    : ports;
  return { ...copy, spec: { ...spec, ports: portsWithoutNodePorts, ...(clusterIP === 'None' && { clusterIP }) } };
}
