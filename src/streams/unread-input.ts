// If a command exits with over about 150 KiB of stdin unread, containerd blocks on writing it, and never reports the exit.
import type { Clock } from '../support/clock.ts';
import { PIPE_BYTES, type ChannelSocket, type InputChunks } from './channel-socket.ts';
import { InputLost } from './stdin.ts';

/** Enough for the runtime to start a command such as `head`, and for that to exit. */
const HEAD_START_MS = 250;
const STATUS_TIMEOUT_MS = 3000;

/** Pauses once, after as much input as a pipe holds. */
export async function* withHeadStart(input: InputChunks, clock: Clock, signal: AbortSignal): AsyncGenerator<Buffer> {
  let room = PIPE_BYTES;
  for await (const chunk of input) {
    const fillsPipe = room >= 0 && chunk.length > room;
    if (fillsPipe) {
      yield chunk.subarray(0, room);
      await clock.sleep(HEAD_START_MS, signal);
    }
    yield fillsPipe ? chunk.subarray(room) : chunk;
    room -= chunk.length;
  }
}

/** For a command whose outputs have ended. Rejects if its input is stuck, since its status may then never come. */
export async function checkInputIsTaken(socket: ChannelSocket, clock: Clock, signal: AbortSignal): Promise<void> {
  await clock.sleep(STATUS_TIMEOUT_MS, signal);
  let isStuck = true;
  await clock.waitAtMost(
    STATUS_TIMEOUT_MS,
    socket.flush().then(() => (isStuck = false)),
  );
  if (!isStuck) return;
  throw new InputLost(
    "the command's outcome is unknown: it exited or closed its output with stdin unread, and the container runtime reports no exit code",
    { nextStep: "Make the input in the pod, as in sh -c 'yes | COMMAND', or put it there with kubectl kjob cp." },
  );
}
