import type { Cluster } from '../../cluster/cluster.ts';
import type { LogSelection } from '../../logs/log-choice.ts';
import { surveyJobs } from '../../track/survey.ts';
import { isIndexed, pointOf } from '../../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../../objects/kubernetes.ts';
import { containersOf } from '../../objects/pod.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';

export type Choice = { jobs: Job[]; options: LogSelection };

/** Refuses an index, pod or container that is not there, since printing nothing would look like an empty log. */
export async function checkedChoice(cluster: Cluster, asked: Choice, signal: AbortSignal): Promise<Choice> {
  const choice = withPointChosen(asked);
  const { jobs, options } = choice;
  const [first] = jobs;
  if (!first) return choice;
  checkIndex(first, options.index);
  // A saved log can outlive its pod.
  const pod = options.logDir === undefined ? options.pod : undefined;
  if (pod === undefined && options.container === undefined) return choice;
  const { trackers } = await surveyJobs(cluster, namespaceOf(first), jobs, signal);
  const pods = trackers.flatMap((tracker) => tracker.pods.map((history) => history.pod));
  // A webhook may add containers that the template does not have.
  const containers = [...jobs.map((job) => ({ spec: job.spec?.template?.spec })), ...pods].flatMap(containersOf);
  checkAmong('pod', pod, pods.map(nameOf));
  checkAmong('container', options.container, [...new Set(containers.map(({ name }) => name))]);
  return choice;
}

/** In a sweep, `--index` picks a point, and then means nothing more. */
function withPointChosen({ jobs, options }: Choice): Choice {
  const point = options.index === undefined ? undefined : jobs.find((job) => pointOf(job)?.index === options.index);
  if (!point || (jobs.length === 1 && isIndexed(point))) return { jobs, options };
  return { jobs: [point], options: { ...options, index: undefined } };
}

function checkIndex(job: Job, index: number | undefined): void {
  const count = isIndexed(job) ? (job.spec?.completions ?? 0) : 0;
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
