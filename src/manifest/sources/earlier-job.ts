import { byCreation, nameOf } from '../../objects/kubernetes.ts';
import type { Manifest } from '../../objects/manifest.ts';
import { KUEUE_LABEL } from '../../objects/marks.ts';
import type { DraftJob, JobSpec, Resource } from '../draft.ts';
import { isObject } from '../json.ts';
import { freshName } from '../names.ts';
import { MIN_PARALLELISM, TIED_COMPLETIONS } from '../partial-admission.ts';
import { renamed } from '../rename.ts';
import type { Source } from './documents.ts';
import { asResubmittable, userMetadata } from './saved.ts';

type PodSet = { count?: number; template?: JobSpec['template'] };

export type EarlierJob = { job: DraftJob; workloads: Manifest[]; owned: Resource[] };

/** The Job as it was submitted, under a new name, with copies of the objects that it owns. */
export function sourceFromEarlierJob({ job, workloads, owned }: EarlierJob, name: string | undefined): Source {
  const workload = workloads.toSorted(byCreation).at(-1) as { spec?: { podSets?: PodSet[] } } | undefined;
  const podSet = workload?.spec?.podSets?.[0];
  const { suspend: _suspend, ...spec } = podSet ? beforeAdmission(job, podSet) : job.spec;
  const copy = asResubmittable({ ...job, apiVersion: 'batch/v1', kind: 'Job', spec });
  const draft = { job: copy, owned: owned.map(copyOf), named: name !== undefined };
  return {
    drafts: [renamed(draft, name ?? freshName(nameOf(job)))],
    companions: [],
    notices: !podSet && mayHoldKueuesChoices(job) ? [unrestoredNotice(job)] : [],
  };
}

/** At admission Kueue writes the flavor's placement into the Job, and lowers the parallelism of a partial one. */
function beforeAdmission({ metadata, spec }: DraftJob, { count = 0, template }: PodSet): DraftJob['spec'] {
  const wasReduced = isPartial({ metadata }) && count > (spec.parallelism ?? 1);
  const tiesCompletions = /^(t|true|1)$/i.test(metadata.annotations?.[TIED_COMPLETIONS] ?? '');
  const counts = wasReduced ? { parallelism: count, ...(tiesCompletions && { completions: count }) } : {};
  if (!template?.spec) return { ...spec, ...counts };
  const { nodeSelector, tolerations, schedulingGates } = template.spec;
  const pod = { ...spec.template.spec, nodeSelector, tolerations, schedulingGates };
  return { ...spec, ...counts, template: { metadata: template.metadata, spec: pod } };
}

function isPartial({ metadata }: Manifest): boolean {
  return metadata?.annotations?.[MIN_PARALLELISM] !== undefined;
}

function mayHoldKueuesChoices(job: DraftJob): boolean {
  const { nodeSelector, tolerations } = job.spec.template.spec;
  const wasAdmitted = job.metadata.labels?.[KUEUE_LABEL.queue] !== undefined && !job.spec.suspend;
  return wasAdmitted && (Boolean(nodeSelector ?? tolerations) || isPartial(job));
}

function unrestoredNotice(job: DraftJob): string {
  const kept = 'the copy keeps any node selector, tolerations and parallelism that Kueue chose';
  return `the Workload of job/${nameOf(job)} cannot be read, so ${kept}`;
}

function copyOf(object: Resource): Resource {
  const { status: _status, ...copy } = { ...object, metadata: userMetadata(object) } as Resource & { status?: unknown };
  if (!copy.spec) return copy;
  // A Service's addresses and node ports belong to the old one.
  const { clusterIP, clusterIPs: _addresses, healthCheckNodePort: _port, ports, ...spec } = copy.spec;
  const freePorts = Array.isArray(ports) ? ports.filter(isObject).map(({ nodePort: _taken, ...port }) => port) : ports;
  return { ...copy, spec: { ...spec, ports: freePorts, ...(clusterIP === 'None' && { clusterIP }) } };
}
