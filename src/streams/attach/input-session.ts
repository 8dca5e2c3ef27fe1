import { AbortScope } from '../../support/abort.ts';
import { formatBytes } from '../../support/text.ts';
import type { ChannelSocket } from '../channel-socket.ts';
import { readOutput } from '../output.ts';
import { CHANNEL } from '../protocol.ts';
import { InputLost, readStdin } from '../stdin.ts';
import type { Session, SessionContext } from './attachment.ts';
import { attachTo } from './connect.ts';
import { stateOfRun, untilRunEnds } from './runs.ts';

const MAX_REPLAY_BYTES = 16 * 1024 * 1024;
/** How long a pod's status may take to show that its container has exited. */
const STATUS_LAG_MS = 5000;

/** Passes stdin to a container without a terminal, whose output comes from its log. Each attempt gets the same input. */
export function inputSession(): Session {
  let kept: Buffer[] = [];
  let bytesRead = 0;

  async function* input({ host }: SessionContext, signal: AbortSignal): AsyncGenerator<Buffer> {
    yield* [...kept];
    for await (const chunk of readStdin(host, signal)) {
      // What a person typed was an answer to that attempt alone.
      if (!host.stdin.isTTY) bytesRead += chunk.length;
      if (bytesRead > MAX_REPLAY_BYTES) kept = [];
      else if (!host.stdin.isTTY) kept.push(chunk);
      yield chunk;
    }
  }

  return async (run, context) => {
    const { cluster, tracked, sink } = context;
    const { name, namespace } = tracked.ref;
    const nextStep = `Do not trust its result. Delete it with: kubectl kjob delete ${name} -n ${namespace}`;
    if (stateOfRun(tracked, run) !== 'running') return;
    if (bytesRead > MAX_REPLAY_BYTES) {
      throw new InputLost(
        `the program started again, and kjob can repeat only ${formatBytes(MAX_REPLAY_BYTES)} of stdin`,
        {
          nextStep: `Put large input on a claim. Delete the Job with: kubectl kjob delete ${name} -n ${namespace}`,
        },
      );
    }
    const scope = new AbortScope(context.signal);
    let isSending = false;
    try {
      // The runtime ends an attach when the container's output ends, so it needs one output.
      const socket = await attachTo(run, { stdin: true, stderr: true }, context, scope.signal);
      if (!socket) return;
      if (bytesRead > 0)
        void sink({ type: 'notice', job: tracked.ref, message: `sending stdin again, to pod ${run.pod}` });
      isSending = true;
      const ended = readOutput(socket, () => undefined);
      const isDelivered = await Promise.race([deliver(socket, input(context, scope.signal)), ended.then(() => false)]);
      isSending = false;
      if (isDelivered) return await closeInput(socket, ended);
      const end = await ended;
      // The program exited without reading it all.
      if (end.kind === 'exited') return;
      // Or it was stopped, and the next attempt gets all of it.
      await cluster.clock.waitAtMost(STATUS_LAG_MS, untilRunEnds(tracked, run, scope.signal));
      if (end.kind === 'notStarted' && stateOfRun(tracked, run) !== 'running') return;
      if (tracked.report.pods.find((pod) => pod.name === run.pod)?.deleted) return;
      throw new InputLost(`${end.message} before all of stdin was sent, which the program takes for its end`, {
        nextStep,
      });
    } finally {
      const message = 'warning: stdin was cut short, which the program takes for its end';
      if (isSending && context.signal.aborted)
        void sink({ type: 'notice', job: tracked.ref, message, isWarning: true });
      scope.close();
    }
  };
}

async function deliver(socket: ChannelSocket, input: AsyncIterable<Buffer>): Promise<boolean> {
  return (await socket.sendAll(CHANNEL.stdin, input, { isPaced: true })) && socket.flush();
}

/** Under `stdinOnce`, the end of the connection is the end of input. */
async function closeInput(socket: ChannelSocket, ended: Promise<unknown>): Promise<void> {
  socket.close();
  await ended;
}
