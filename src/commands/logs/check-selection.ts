import type { Cluster } from '../../cluster/cluster.ts';
import type { LogSelection } from '../../logs/selection.ts';
import { readJobs } from '../../track/read-once.ts';
import { isIndexed, pointOf } from '../../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../../objects/kubernetes.ts';
import { containersOf } from '../../objects/pod.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';

export type LogRequest = { jobs: Job[]; options: LogSelection };

/** Refuses an index, pod or container that is not there, since printing nothing would look like an empty log. */
export async function checkSelection(cluster: Cluster, given: LogRequest, signal: AbortSignal): Promise<LogRequest> {
  const request = narrowToPoint(given);
  const { jobs, options } = request;
  const [first] = jobs;
  if (!first) return request;
  checkIndex(first, options.index);
  // A saved log can outlive its pod.
  const pod = options.logDir === undefined ? options.pod : undefined;
  if (pod === undefined && options.container === undefined) return request;
  const { trackedJobs } = await readJobs(cluster, namespaceOf(first), jobs, signal);
  const pods = trackedJobs.flatMap((tracked) => tracked.pods.map((history) => history.pod));
  // A webhook may add containers that the template does not have.
  const children = trackedJobs.flatMap((tracked) => tracked.children.map(({ job }) => job));
  const containers = [...[...jobs, ...children].map((job) => ({ spec: job.spec?.template?.spec })), ...pods].flatMap(
    containersOf,
  );
  checkAmong('pod', pod, pods.map(nameOf));
  checkAmong('container', options.container, [...new Set(containers.map(({ name }) => name))]);
  return request;
}

/** In a sweep, `--index` selects a point, and not an index within it. */
function narrowToPoint({ jobs, options }: LogRequest): LogRequest {
  const point = options.index === undefined ? undefined : jobs.find((job) => pointOf(job)?.index === options.index);
  if (!point || (jobs.length === 1 && isIndexed(point))) return { jobs, options };
  return { jobs: [point], options: { ...options, index: undefined } };
}

function checkIndex(job: Job, index: number | undefined): void {
  const count = job.parent ? (job.spec?.parallelism ?? Infinity) : isIndexed(job) ? (job.spec?.completions ?? 0) : 0;
  if (index === undefined || index < count) return;
  throw new UserError(`there is no index ${index}`, {
    nextStep: count > 0 ? `The indexes go from 0 to ${count - 1}.` : 'Only an array or a sweep has indexes, from 0.',
  });
}

function checkAmong(what: string, wanted: string | undefined, names: string[]): void {
  if (wanted === undefined || names.includes(wanted)) return;
  throw new UserError(`the Job has no ${what} named "${wanted}"`, {
    nextStep: names.length > 0 ? `Its ${what}s are: ${listed(names)}.` : 'It has none now.',
  });
}
