import type { OptionalSource } from '../../events/events.ts';
import { findJobs, listJobs } from '../../track/find-jobs.ts';
import { nameOf, type Job } from '../../objects/kubernetes.ts';
import { missingAccessText } from '../../output/missing-access.ts';
import { UserError } from '../../support/errors.ts';
import type { App, Connected } from '../app.ts';

/** `NAME`, `job/NAME` or `job.batch/NAME`. */
export function jobName(word: string): string {
  const name = word.replace(/^jobs?(\.v1)?(\.batch)?\//i, '');
  if (/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/.test(name)) return name;
  throw new UserError(`"${word}" cannot be the name of a Job`, {
    nextStep: 'Write NAME or job/NAME, in lower-case letters, digits, - and dots.',
  });
}

/** An unset shell variable makes an empty selector, which would match every Job. */
export function checkSelector(selector: string | undefined, names: readonly string[]): void {
  if (selector !== undefined && /^[\s,]*$/.test(selector)) {
    throw new UserError('the selector is empty, and would match every Job', { nextStep: 'Write it like -l team=ml.' });
  }
  if (selector !== undefined && names.length > 0)
    throw new UserError('both names and a selector were given', { nextStep: 'Give one or the other.' });
}

/** The Jobs that names or a selector stand for, of which there is at least one. */
export async function chosenJobs(
  { cluster, namespace }: Connected,
  names: readonly string[],
  selector: string | undefined,
  signal: AbortSignal,
): Promise<Job[]> {
  checkSelector(selector, names);
  if (names.length > 0) return findJobs(cluster, namespace, names.map(jobName), signal);
  if (selector === undefined) throw new UserError('no Job was named', { nextStep: 'Give a name, or -l SELECTOR.' });
  const jobs = await listJobs(cluster, namespace, selector, signal);
  if (jobs.length > 0) return jobs;
  throw new UserError(`no Job in namespace ${namespace} matches the selector "${selector}"`, {
    nextStep: `See their labels with: kubectl get jobs --show-labels -n ${namespace}`,
  });
}

export function tellForbidden({ console }: App, sources: readonly OptionalSource[]): void {
  if (sources.length > 0) console.say(missingAccessText(sources));
}

/** The one Job that has this very name; undefined where the name is a sweep's. */
export const namedJob = (jobs: readonly Job[], word: string): Job | undefined =>
  jobs.find((job) => nameOf(job) === jobName(word));
