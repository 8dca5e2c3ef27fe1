import { backoffMs } from '../../support/backoff.ts';
import { noteIgnored } from '../../support/debug.ts';
import type { ChannelSocket } from '../channel-socket.ts';
import type { RunningContainer } from '../container-choice.ts';
import { PodUnreachable } from '../errors.ts';
import { openChannelSocket } from '../open.ts';
import { V4 } from '../protocol.ts';
import type { SessionContext } from './attachment.ts';
import { stateOfRun } from './runs.ts';

/** A container that has just exited refuses for a moment before its pod says so. */
const FAILURES_BEFORE_NOTICE = 5;

export type AttachStreams = { stdin: boolean; stdout?: boolean; stderr?: boolean; tty?: boolean };

/**
 * Resolves to undefined once the run has ended. It uses v4, which the API server passes through to the runtime, so a
 * pong proves that the runtime has read all before it.
 */
export async function attachTo(
  run: RunningContainer,
  streams: AttachStreams,
  { cluster, tracked, sink, jobEnded }: SessionContext,
  signal: AbortSignal,
  { hasLikelyExited = false } = {},
): Promise<ChannelSocket | undefined> {
  const request = { subresource: 'attach', query: { container: run.container, ...streams }, protocols: [V4] } as const;
  for (let failures = 1; stateOfRun(tracked, run) === 'running' && !jobEnded.aborted; failures++) {
    try {
      return await openChannelSocket(cluster, run, request, signal);
    } catch (error) {
      if (!(error instanceof PodUnreachable)) throw error;
      noteIgnored('attach', error);
      const message = `${error.message}; trying again`;
      if (failures === FAILURES_BEFORE_NOTICE && !hasLikelyExited)
        void sink({ type: 'notice', job: tracked.ref, message });
      await tracked.changed.wait(signal, backoffMs(failures));
    }
  }
  signal.throwIfAborted();
  return undefined;
}
