import type { Cluster } from '../../cluster/cluster.ts';
import type { EventSink } from '../../events/events.ts';
import { AbortScope } from '../../support/abort.ts';
import type { Host } from '../../support/host.ts';
import type { TrackedJob } from '../../track/tracked-job.ts';
import type { Attachment } from '../../wait/options.ts';
import { isSameRun, type RunningContainer } from '../container-choice.ts';
import { startedRuns, stateOfRun } from './runs.ts';

/** What a session with one run of a container needs. */
export type SessionContext = {
  cluster: Cluster;
  tracked: TrackedJob;
  host: Host;
  sink: EventSink;
  /** Aborts once the Job has ended, after which no new connection is worth trying. */
  jobEnded: AbortSignal;
  signal: AbortSignal;
};

/** `isFirst`: no earlier run had a session. `wasRunning`: it had started before this command. */
export type Session = (
  run: RunningContainer,
  context: SessionContext,
  facts: { isFirst: boolean; wasRunning: boolean },
) => Promise<void>;

export type AttachmentOptions = Omit<SessionContext, 'jobEnded'> & {
  container: string;
  index: number | undefined;
  /** The Job is older than this command, so runs that have ended are history. */
  isReturning: boolean;
  session: Session;
  onFailure(error: unknown): void;
};

/** Holds a session with each run of a container in turn, through retries and preemptions. */
export function startAttachment(options: AttachmentOptions): Attachment {
  const { cluster, tracked, host, sink, container, index, isReturning, session } = options;
  const lifetime = new AbortScope(options.signal);
  const jobEnded = new AbortScope(lifetime.signal);
  const context = { cluster, tracked, host, sink, jobEnded: jobEnded.signal, signal: lifetime.signal };
  const existing = isReturning ? startedRuns(tracked, container, index) : [];
  const seen = existing.filter((run) => stateOfRun(tracked, run) !== 'running');

  async function holdSessions(): Promise<void> {
    for (let isFirst = true; ;) {
      lifetime.signal.throwIfAborted();
      const run = startedRuns(tracked, container, index).find((one) => !seen.some((other) => isSameRun(one, other)));
      if (run) {
        seen.push(run);
        await session(run, context, { isFirst, wasRunning: existing.some((other) => isSameRun(run, other)) });
        isFirst = false;
      } else if (jobEnded.signal.aborted) return;
      // It rejects only for the signal, which the loop checks.
      else await tracked.changed.wait(jobEnded.signal).catch(() => {});
    }
  }

  const done = holdSessions();
  const stopped = done.catch((error: unknown) => lifetime.signal.aborted || options.onFailure(error));
  return {
    finish: () => (jobEnded.abort(), done),
    stop: async () => (lifetime.close(), void (await stopped)),
  };
}
