import type { OptionalSource } from '../../events/events.ts';
import type { Target } from '../../kinds/kind.ts';
import { jobAsTarget } from '../../kinds/kinds.ts';
import { missingAccessText } from '../../output/missing-access.ts';
import { UserError } from '../../support/errors.ts';
import { findTargets, listJobs } from '../../track/find.ts';
import type { App, Connected } from '../app.ts';

/** The name in `NAME`, `job/NAME` or `job.batch/NAME`. */
export function parseJobName(argument: string): string {
  const name = argument.replace(/^jobs?(\.v1)?(\.batch)?\//i, '');
  if (/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/.test(name)) return name;
  throw new UserError(`"${argument}" cannot be the name of a Job`, {
    nextStep: 'Write NAME or job/NAME, in lower-case letters, digits, - and dots.',
  });
}

/** An unset shell variable makes an empty selector, which would match every Job. */
export function checkSelector(selector: string | undefined, names: readonly string[]): void {
  if (selector === undefined) return;
  if (/^[\s,]*$/.test(selector)) {
    throw new UserError('the selector is empty, and would match every Job', { nextStep: 'Write it like -l team=ml.' });
  }
  if (names.length > 0) {
    throw new UserError('both names and a selector were given', { nextStep: 'Give one or the other.' });
  }
}

/** What the names or the selector stand for. Rejects where that is nothing. */
export async function resolveTargets(
  { cluster, namespace }: Connected,
  names: readonly string[],
  selector: string | undefined,
  signal: AbortSignal,
): Promise<Target[]> {
  checkSelector(selector, names);
  if (names.length > 0) return findTargets(cluster, namespace, names.map(parseJobName), signal);
  if (selector === undefined) throw new UserError('no Job was named', { nextStep: 'Give a name, or -l SELECTOR.' });
  const jobs = await listJobs(cluster, namespace, selector, signal);
  if (jobs.length > 0) return jobs.map(jobAsTarget);
  throw new UserError(`no Job in namespace ${namespace} matches the selector "${selector}"`, {
    nextStep: `See their labels with: kubectl get jobs --show-labels -n ${namespace}`,
  });
}

export function warnOfUnreadable({ console }: App, sources: readonly OptionalSource[]): void {
  if (sources.length > 0) console.say(missingAccessText(sources));
}
