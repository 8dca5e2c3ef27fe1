import type { EndEvent, EventSink, JobEvent } from '../../events/events.ts';
import type { Plan } from '../../manifest/plan.ts';
import { nameOf, type Job } from '../../objects/kubernetes.ts';
import { AbortScope } from '../../support/abort.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { Interruption } from '../../support/host.ts';
import type { App, Connected } from '../app.ts';
import { showLiveView, type Viewing } from '../common/live-view.ts';

type Running = Pick<Viewing, 'color'> & {
  plan: Plan;
  run: (sink: EventSink, signal: AbortSignal) => Promise<EndEvent[]>;
  sink: EventSink;
};

/** Runs the plan behind the live view, which opens with the first Job. What must not be missed is printed after it closes. */
export async function runInView(
  app: App,
  connected: Connected,
  { plan, run, sink, color }: Running,
): Promise<EndEvent[]> {
  const scope = new AbortScope(app.signal);
  const kept: JobEvent[] = [];
  let viewing: Promise<unknown> | undefined;
  const view = async (first: Job): Promise<void> => {
    const names = plan.jobs.map(({ job }) => nameOf(job));
    try {
      await showLiveView(app, connected, {
        scope: { namespace: first.metadata?.namespace, names },
        jobs: [first],
        color,
      });
    } finally {
      scope.abort(new Interruption('quit', EXIT.interrupted));
    }
  };
  const ends = await run((event) => {
    if (!viewing) void sink(event);
    else if (event.type === 'end' || event.type === 'error') kept.push(event);
    if (event.type === 'created') (viewing ??= view(event.created)).catch(() => {});
  }, scope.signal);
  await viewing?.catch((error: unknown) => kept.unshift({ type: 'error', job: null, message: String(error) }));
  for (const event of kept) void sink(event);
  return ends;
}
