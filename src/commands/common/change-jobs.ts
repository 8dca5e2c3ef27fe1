import { setSuspended } from '../../actions/suspend.ts';
import { jobsOf, uniqueJobs } from '../../kinds/kinds.ts';
import { verdictOf } from '../../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../../objects/kubernetes.ts';
import { kindOf } from '../../objects/parent.ts';
import { explain } from '../../support/errors.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { toJson } from '../../support/json.ts';
import { Semaphore } from '../../support/semaphore.ts';
import { printable } from '../../support/text.ts';
import type { App } from '../app.ts';
import type { Invocation } from '../command.ts';
import type { JSON_FLAG, SELECTOR_FLAG } from './flags.ts';
import { kindsOf, qualifiedName, type KIND_FLAG } from './kinds.ts';
import { checkChangeable, resolveTargets } from './targets.ts';

const MAX_PARALLEL_CHANGES = 16;

/** Changes each Job and prints the outcomes in order. One that fails does not stop the others. */
export async function changeEach(
  app: App,
  jobs: readonly Job[],
  json: boolean,
  change: (job: Job) => Promise<string>,
): Promise<number> {
  const limiter = new Semaphore(MAX_PARALLEL_CHANGES);
  const changes = jobs.map((job) => {
    const identity = { name: nameOf(job), namespace: namespaceOf(job), uid: uidOf(job), kind: kindOf(job) };
    return limiter
      .run(() => change(job))
      .then(
        (outcome) => ({ ...identity, outcome, error: null }),
        (error: unknown) => ({ ...identity, outcome: 'failed', error: explain(error) }),
      );
  });
  const items = [];
  const errors = new Set<string>();
  for (const pending of changes) {
    const item = await pending;
    app.signal.throwIfAborted();
    items.push(item);
    if (item.error === null && !json) app.console.print([printable(`${qualifiedName(item)} ${item.outcome}`)]);
    if (item.error === null || errors.has(item.error)) continue;
    errors.add(item.error);
    app.reportError(item.error);
  }
  if (json) void app.console.write(toJson({ items }, 2));
  return errors.size > 0 ? EXIT.refused : EXIT.success;
}

/** A Job that has ended is an error where it was named itself, and skipped otherwise. */
export async function suspendOrResume(
  { flags, names }: Invocation<typeof JSON_FLAG & typeof SELECTOR_FLAG & typeof KIND_FLAG>,
  app: App,
  suspend: boolean,
): Promise<number> {
  checkChangeable(names, suspend ? 'suspend' : 'resume');
  const connected = await app.connect();
  const targets = await resolveTargets(app, connected, names, flags.selector, kindsOf(flags));
  const jobs =
    names.length > 0
      ? uniqueJobs(targets.flatMap((target) => target.kind.jobsToSuspend(target.jobs)))
      : jobsOf(targets).filter((job) => !verdictOf(job));
  if (jobs.length === 0) app.console.say('all of these Jobs have ended');
  return changeEach(app, jobs, flags.output === 'json', async (job) => {
    const outcome = await setSuspended(connected.cluster, job, suspend, app.signal);
    return outcome === 'changed' ? (suspend ? 'suspended' : 'resumed') : outcome;
  });
}
