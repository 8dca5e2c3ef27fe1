import type { Writable } from 'node:stream';
import type { Cluster } from '../cluster/cluster.ts';
import { AbortScope } from '../support/abort.ts';
import { noteIgnored } from '../support/debug.ts';
import type { ChannelSocket, InputChunks } from './channel-socket.ts';
import { ConnectionBroken, UpgradeRefused } from './errors.ts';
import { openChannelSocket } from './open.ts';
import { readOutput, write } from './output.ts';
import { CHANNEL, resizeMessage, V4, V5, type CommandEnd, type ContainerRef, type TerminalSizes } from './protocol.ts';
import { checkInputIsTaken, withHeadStart } from './unread-input.ts';
import { spdyForExec, type SpdyOffer } from './wire/spdy-offers.ts';

/**
 * Runs its arguments with a stdin that ends, though v4 cannot close one: each block comes after a line with its length,
 * and a length of 0 is the end. The loop is in the background, so that a command that exits early need not wait for it.
 */
const READ_BLOCKS =
  'exec 3<&0; { while read -r n && [ "$n" -gt 0 ]; do dd bs="$n" count=1 iflag=fullblock || exit; done <&3 2>/dev/null & } | "$@" 3<&-';
const CHECK_DD =
  'dd count=0 iflag=fullblock </dev/null 2>/dev/null || { echo "kjob: before Kubernetes 1.30, stdin needs dd in the image" >&2; exit 125; }';

export type ExecOptions = {
  /** The program and its arguments, which no shell interprets. */
  command: readonly string[];
  stdin?: InputChunks;
  /** The command stops reading by itself, so the end of stdin need not reach it. */
  stdinHasLength?: boolean;
  /** The command may exit before it has read all of stdin. That limits stdin to 512 KiB for each round trip. */
  mayStopReading?: boolean;
  /** For a command that is safe to repeat: input that does not move for this long is a broken connection. */
  maxHeldBackMs?: number;
  /** Neither is ended. */
  stdout?: Writable;
  stderr?: Writable;
  /** Gives the command a terminal, whose output all goes to `stdout`. */
  terminal?: TerminalSizes;
};

/** Runs a command in a container, once. Rejects if no stream can be opened, or with the error of a local stream. */
export async function execInContainer(
  cluster: Cluster,
  container: ContainerRef,
  options: ExecOptions,
  signal: AbortSignal,
): Promise<CommandEnd> {
  const { stdin, mayStopReading, stdout, stderr, terminal } = options;
  const { clock } = cluster;
  const scope = new AbortScope(signal);
  const abort = (error: unknown): void => scope.abort(error);
  let stopResizing: (() => void) | undefined;
  try {
    const { socket, sendsBlocks } = await openExec(cluster, container, options, scope.signal);
    stopResizing = terminal?.((size) => void socket.send(CHANNEL.resize, resizeMessage(size)));
    const input = stdin && mayStopReading ? withHeadStart(stdin, clock, scope.signal) : stdin;
    if (input) sendInput(socket, sendsBlocks ? inBlocks(input) : input, options).catch(abort);
    const openOutputs = new Set<number>(stderr ? [CHANNEL.stdout, CHANNEL.stderr] : [CHANNEL.stdout]);
    const onOutput = (data: Buffer, channel: number): Promise<void> | undefined => {
      const stream = channel === CHANNEL.stdout ? stdout : stderr;
      return stream && write(stream, data, scope.signal);
    };
    return await readOutput(socket, onOutput, (channel) => {
      const wasLast = openOutputs.delete(channel) && openOutputs.size === 0;
      if (wasLast && mayStopReading) checkInputIsTaken(socket, clock, scope.signal).catch(abort);
    });
  } catch (error) {
    if (error instanceof ConnectionBroken) return { kind: 'unknown', message: error.message };
    throw error;
  } finally {
    stopResizing?.();
    scope.close();
  }
}

/**
 * The API server passes SPDY and v4 through to the runtime. It translates v5, and then reports success where its own
 * connection to the node ends without a status. So v5 is offered only to end stdin, and only where SPDY is refused.
 */
async function openExec(
  cluster: Cluster,
  container: ContainerRef,
  { command, stdin, stdinHasLength, maxHeldBackMs, stderr, terminal }: ExecOptions,
  signal: AbortSignal,
): Promise<{ socket: ChannelSocket; sendsBlocks: boolean }> {
  const streams = { stdin: Boolean(stdin), stdout: true, stderr: Boolean(stderr) && !terminal, tty: Boolean(terminal) };
  const open = (argv: readonly string[], protocols: string[], spdy?: SpdyOffer): Promise<ChannelSocket> => {
    const query = { container: container.container, command: argv, ...streams };
    return openChannelSocket(
      cluster,
      container,
      { subresource: 'exec', query, protocols, spdy, maxHeldBackMs },
      signal,
    );
  };
  if (!stdin || terminal) return { socket: await open(command, [V4]), sendsBlocks: false };
  const spdy = spdyForExec(streams);
  if (stdinHasLength) return { socket: await open(command, [V4], spdy), sendsBlocks: false };
  try {
    return { socket: await open(command, [V5], spdy), sendsBlocks: false };
  } catch (error) {
    if (!(error instanceof UpgradeRefused)) throw error;
    noteIgnored(`use ${V5}`, error);
    return {
      socket: await open(['sh', '-c', `${CHECK_DD}; ${READ_BLOCKS}`, 'sh', ...command], [V4]),
      sendsBlocks: true,
    };
  }
}

async function sendInput(
  socket: ChannelSocket,
  input: InputChunks,
  { terminal, stdinHasLength, mayStopReading }: ExecOptions,
): Promise<void> {
  const hasEnded = await socket.sendAll(CHANNEL.stdin, input, { isPaced: mayStopReading });
  if (hasEnded && !terminal && !stdinHasLength) socket.closeChannel(CHANNEL.stdin);
}

async function* inBlocks(input: InputChunks): AsyncGenerator<Buffer> {
  for await (const chunk of input) if (chunk.length > 0) yield Buffer.concat([Buffer.from(`${chunk.length}\n`), chunk]);
  yield Buffer.from('0\n');
}
