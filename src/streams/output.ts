import type { Writable } from 'node:stream';
import { untilAborted } from '../support/abort.ts';
import type { ChannelSocket } from './channel-socket.ts';
import { ConnectionBroken } from './errors.ts';
import { CHANNEL, endFromStatus, type CommandEnd } from './protocol.ts';

/** Hands on stdout and stderr until the socket closes, and reads the status. Only a status is a known end. */
export async function readOutput(
  socket: ChannelSocket,
  onOutput: (data: Buffer, channel: number) => Promise<unknown> | undefined,
  onEnd?: (channel: number) => void,
): Promise<CommandEnd> {
  let end: CommandEnd = { kind: 'unknown', message: 'the server closed the connection' };
  try {
    await socket.read((data, channel) => {
      if (channel === CHANNEL.stdout || channel === CHANNEL.stderr) return onOutput(data, channel);
      if (channel !== CHANNEL.status) return undefined;
      // It is one message, and the last. The closing handshake could wait behind input that nobody reads.
      end = endFromStatus(data.toString());
      return socket.destroy();
    }, onEnd);
    return end;
  } catch (error) {
    if (!(error instanceof ConnectionBroken)) throw error;
    return { kind: 'unknown', message: error.message };
  }
}

/** Where the stream is full or has failed, returns a promise that settles once the data is written. */
export function write(stream: Writable, data: Buffer, signal: AbortSignal): Promise<void> | undefined {
  let onWritten: (error?: Error | null) => void = () => {};
  if (stream.write(data, (error) => onWritten(error))) return undefined;
  const written = new Promise<void>((resolve, reject) => {
    onWritten = (error) => (error ? reject(stream.errored ?? error) : resolve());
  });
  return untilAborted(written, signal);
}
