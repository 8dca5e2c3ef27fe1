import type { JobScope } from '../../track/watch-feed.ts';
import { LiveJobs } from '../../track/live.ts';
import { stateLines } from '../../output/state-lines.ts';
import { untilAborted } from '../../support/abort.ts';
import type { App, Connected } from '../app.ts';
import { openPrinter } from '../common/closing.ts';

/** Rejects once it is interrupted, or contact is lost for good. */
export async function printStateChanges(
  app: App,
  { cluster }: Connected,
  scope: JobScope,
  json: boolean,
): Promise<never> {
  const printer = openPrinter(app, {
    json,
    namespace: scope.namespace ?? null,
    jobCount: Infinity,
    printEndings: false,
  });
  const lines = stateLines(app.console, scope.namespace === undefined);
  const live = new LiveJobs(cluster, scope, app.signal);
  live.subscribe((event) => (json || event.type === 'access' ? printer.sink(event) : lines(event)));
  await live.start({ withQueues: false });
  return untilAborted(new Promise<never>(() => {}), live.signal);
}
