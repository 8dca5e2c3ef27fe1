import { setSuspended } from '../../actions/actions.ts';
import { verdictOf } from '../../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../../objects/kubernetes.ts';
import { toJson } from '../../support/json.ts';
import { Semaphore } from '../../support/semaphore.ts';
import { explain } from '../../support/errors.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { printable } from '../../support/text.ts';
import type { App } from '../app.ts';
import type { Invocation } from '../command.ts';
import type { JSON_FLAG, SELECTOR_FLAG } from './flags.ts';
import { chosenJobs, namedJob } from './targets.ts';

/** Makes a change to each Job, and says what came of it. One that fails does not stop the others. */
export async function changeEach(
  app: App,
  jobs: readonly Job[],
  json: boolean,
  change: (job: Job) => Promise<string>,
): Promise<number> {
  const places = new Semaphore(16);
  const changes = jobs.map((job) =>
    places
      .run(() => change(job))
      .then(
        (outcome) => ({ outcome, error: null }),
        (error: unknown) => ({ outcome: 'failed', error: explain(error) }),
      ),
  );
  const items = [];
  const errors = new Set<string>();
  for (const [place, job] of jobs.entries()) {
    const { outcome, error } = await (changes[place] ?? { outcome: '', error: null });
    app.signal.throwIfAborted();
    items.push({ name: nameOf(job), namespace: namespaceOf(job), uid: uidOf(job), outcome, error });
    if (error === null && !json) app.console.print([printable(`job.batch/${nameOf(job)} ${outcome}`)]);
    if (error !== null && !errors.has(error)) app.reportError(error);
    if (error !== null) errors.add(error);
  }
  if (json) void app.console.write(toJson({ items }, 2));
  return errors.size > 0 ? EXIT.refused : EXIT.success;
}

/** Of a sweep or a selector's Jobs, those that have ended are passed over. */
export async function suspendOrResume(
  { flags, names }: Invocation<typeof JSON_FLAG & typeof SELECTOR_FLAG>,
  app: App,
  suspend: boolean,
): Promise<number> {
  const connected = await app.connect();
  const all = await chosenJobs(connected, names, flags.selector, app.signal);
  const jobs = all.filter((job) => !verdictOf(job) || names.some((name) => namedJob([job], name)));
  if (jobs.length === 0) app.console.say('all of these Jobs have ended');
  return changeEach(app, jobs, flags.output === 'json', async (job) => {
    const outcome = await setSuspended(connected.cluster, job, suspend, app.signal);
    return outcome === 'changed' ? (suspend ? 'suspended' : 'resumed') : outcome;
  });
}
