import { stateLines } from '../../output/state-lines.ts';
import { untilAborted } from '../../support/abort.ts';
import type { JobScope } from '../../track/scope.ts';
import { LiveJobs } from '../../track/live-jobs.ts';
import type { App, Connected } from '../app.ts';
import { openPrinter } from '../common/printer.ts';

/** Runs until it is interrupted or contact is lost for good, and then rejects. */
export async function printStateChanges(
  app: App,
  { cluster }: Connected,
  scope: JobScope,
  json: boolean,
): Promise<never> {
  const namespace = scope.namespace ?? null;
  const printer = openPrinter(app, { json, namespace, jobCount: Infinity, printEndings: false });
  const printLine = stateLines(app.console, namespace === null);
  const live = new LiveJobs(cluster, { scope, withQueueCounts: false }, app.signal);
  live.subscribe((event) => (json || event.type === 'access' ? printer.sink(event) : printLine(event)));
  await live.start();
  return untilAborted(new Promise<never>(() => {}), live.tracker.signal);
}
