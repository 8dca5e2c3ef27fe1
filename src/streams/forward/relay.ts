import type { Socket } from 'node:net';
import type { Clock } from '../../support/clock.ts';
import type { ChannelSocket } from '../channel-socket.ts';
import { write } from '../output.ts';

const DATA = 0;
const ERRORS = 1;
/** Each channel begins with the port's number. */
const PORT_BYTES = 2;

/**
 * The protocol has no half-close, and a client that has closed looks the same as one that only stopped sending. So once
 * a client has stopped, the connection ends when the pod has been silent this long. `answered`: the pod sent last.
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
  let isSilent = false;
  const silence = new SilenceTimer(clock, () => {
    isSilent = true;
    socket.close();
  });
  const toSkip = [PORT_BYTES, PORT_BYTES];
  const errors: Buffer[] = [];
  let isAnswered = true;

  const sendInput = async (): Promise<void> => {
    for await (const chunk of client.iterator({ destroyOnReturn: false })) {
      isAnswered = false;
      await socket.send(DATA, chunk as Buffer);
      if (!socket.isOpen) return;
    }
    if (isAnswered) silence.enable(SILENCE_MS.answered);
    else if (await socket.flush()) silence.enable(SILENCE_MS.unanswered);
  };
  sendInput().catch(() => socket.destroy());

  try {
    for await (const { channel, data: message } of socket.messages()) {
      const skipped = Math.min(toSkip[channel] ?? 0, message.length);
      toSkip[channel] = (toSkip[channel] ?? 0) - skipped;
      const data = message.subarray(skipped);
      if (data.length === 0) continue;
      if (channel === ERRORS) errors.push(data);
      if (channel !== DATA) continue;
      isAnswered = true;
      silence.pause();
      await write(client, data, signal);
      silence.restart();
    }
  } finally {
    silence.pause();
  }
  if (isSilent) return { kind: 'silent' };
  return errors.length > 0 ? { kind: 'failed', message: Buffer.concat(errors).toString() } : { kind: 'closed' };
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
