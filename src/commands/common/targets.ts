import type { OptionalSource } from '../../events/events.ts';
import type { Target } from '../../kinds/kind.ts';
import { jobAsTarget, withoutChildren } from '../../kinds/kinds.ts';
import { labelOf, type TargetName } from '../../kinds/name-form.ts';
import { parseTargetNames } from '../../kinds/name-forms.ts';
import { NO_KIND } from '../../kinds/read-parents.ts';
import { typedNameOf } from '../../objects/job.ts';
import { missingAccessText } from '../../output/missing-access.ts';
import { UserError } from '../../support/errors.ts';
import { findTargets, listWithParents } from '../../track/find.ts';
import type { App, Connected } from '../app.ts';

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

/** For `delete`, `suspend` and `resume`. Someone who writes `delete cronjob/nightly` may well mean the CronJob. */
export function checkChangeable(args: readonly string[], verb: string): void {
  const refused = parseTargetNames(args).find(({ form }) => form.isReadOnly);
  if (!refused) return;
  throw new UserError(`${verb} does not take ${labelOf(refused)}, which could mean that object or one of its Jobs`, {
    nextStep: `Name the Job, which "kubectl kjob status ${labelOf(refused)}" shows, or change the object itself with kubectl.`,
  });
}

/** What the arguments stand for, in order. Prints the name of each Job that was chosen for the user. */
export async function resolveNames(
  app: App,
  { cluster, namespace, user }: Connected,
  args: readonly string[],
  { ignoreNotFound = false } = {},
): Promise<Target[]> {
  const names = parseTargetNames(args);
  const targets = await findTargets(cluster, namespace, names, app.signal, { ignoreNotFound, kubeconfigUser: user });
  for (const [index, name] of names.entries()) noteChoice(app, name, targets[index]);
  return targets.filter((target) => target !== undefined);
}

export function noteChoice(app: App, { form, name }: TargetName, target: Target | undefined): void {
  const choice = form.describeChoice?.(name);
  if (!target || !choice) return;
  const chosen = target.kind.combineReports
    ? `the ${target.kind.noun} ${target.name}`
    : typedNameOf(target.jobs[0] ?? {});
  app.report({ type: 'notice', job: null, message: `${choice} is ${chosen}` });
}

export async function resolveName(app: App, connected: Connected, argument: string): Promise<Target> {
  const [target] = (await resolveNames(app, connected, [argument])) as [Target];
  return target;
}

/** What the names or the selector stand for. Rejects where that is nothing. */
export async function resolveTargets(
  app: App,
  connected: Connected,
  names: readonly string[],
  selector: string | undefined,
  kinds = NO_KIND,
): Promise<Target[]> {
  const { cluster, namespace } = connected;
  checkSelector(selector, names);
  if (names.length > 0) return resolveNames(app, connected, names);
  if (selector === undefined) throw new UserError('no Job was named', { nextStep: 'Give a name, or -l SELECTOR.' });
  const jobs = withoutChildren(
    await listWithParents(cluster, { ...kinds, namespace, labelSelector: selector }, app.signal),
  );
  if (jobs.length > 0) return jobs.map((job) => ({ ...jobAsTarget(job), selector }));
  throw new UserError(`no Job in namespace ${namespace} matches the selector "${selector}"`, {
    nextStep: `See their labels with: kubectl get jobs --show-labels -n ${namespace}`,
  });
}

export function warnOfUnreadable({ console }: App, sources: readonly OptionalSource[]): void {
  if (sources.length > 0) console.say(missingAccessText(sources));
}
