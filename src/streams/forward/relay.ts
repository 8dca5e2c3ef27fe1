import type { Socket } from 'node:net';
import type { Clock } from '../../support/clock.ts';
import type { ChannelSocket } from '../channel-socket.ts';
import { write } from '../output.ts';
import { PORT_CHANNEL } from '../protocol.ts';

/**
 * A client that has closed looks the same as one that only stopped sending. A WebSocket has no half-close, and on SPDY
 * containerd cuts the reply a second after one. So once a client has stopped, the connection ends when the pod has been
 * silent this long. `answered`: the pod sent last.
 */
const SILENCE_MS = { unanswered: 15_000, answered: 3000 };

/** `silent`: the client had stopped sending, and the pod may or may not have had more to send. */
export type RelayEnd = { kind: 'closed' | 'silent' } | { kind: 'failed'; message: string };

/** Copies both ways, and leaves the client open. Rejects if the connection to the cluster breaks, or the client's does. */
export async function relay(
  client: Socket,
  socket: ChannelSocket,
  clock: Clock,
  signal: AbortSignal,
): Promise<RelayEnd> {
  let end: RelayEnd = { kind: 'closed' };
  const silence = new SilenceTimer(clock, () => {
    end = { kind: 'silent' };
    socket.close();
  });
  let isAnswered = true;

  const sendInput = async (): Promise<void> => {
    for await (const chunk of client.iterator({ destroyOnReturn: false })) {
      isAnswered = false;
      await socket.send(PORT_CHANNEL.data, chunk as Buffer);
      if (!socket.isOpen) return;
    }
    if (isAnswered) silence.enable(SILENCE_MS.answered);
    else if (await socket.flush()) silence.enable(SILENCE_MS.unanswered);
  };
  sendInput().catch(() => socket.destroy());

  try {
    await socket.read((data, channel) => {
      if (channel === PORT_CHANNEL.error) {
        end = { kind: 'failed', message: data.toString() };
        return socket.destroy();
      }
      isAnswered = true;
      silence.pause();
      return write(client, data, signal)?.then(() => silence.restart()) ?? silence.restart();
    });
  } finally {
    silence.pause();
  }
  return end;
}

/** It is paused while the client is slow to read, since the pod is then held back and not silent. */
class SilenceTimer {
  readonly #clock: Clock;
  readonly #onSilence: () => void;
  #limitMs: number | undefined;
  #isPaused = false;
  #cancel: (() => void) | undefined;

  constructor(clock: Clock, onSilence: () => void) {
    this.#clock = clock;
    this.#onSilence = onSilence;
  }

  enable(limitMs: number): void {
    this.#limitMs = limitMs;
    if (!this.#isPaused) this.restart();
  }

  pause(): void {
    this.#isPaused = true;
    this.#cancel?.();
  }

  restart(): void {
    this.#isPaused = false;
    if (this.#limitMs !== undefined) this.#cancel = this.#clock.setTimer(this.#limitMs, this.#onSilence);
  }
}
