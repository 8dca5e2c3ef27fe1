import { CHANNEL, PORT_CHANNEL, V4 } from '../protocol.ts';
import type { SpdyStream } from './spdy-wire.ts';

export type SpdyOffer = { protocol: string; streams: SpdyStream[] };

/** For an exec with stdin and stdout, and no terminal. The server waits for just the streams that the query names. */
export function spdyForExec({ stderr }: { stderr: boolean }): SpdyOffer {
  const streams = [
    { channel: CHANNEL.status, headers: { streamtype: 'error' } },
    { channel: CHANNEL.stdin, headers: { streamtype: 'stdin' } },
    { channel: CHANNEL.stdout, headers: { streamtype: 'stdout' } },
    ...(stderr ? [{ channel: CHANNEL.stderr, headers: { streamtype: 'stderr' } }] : []),
  ];
  return { protocol: V4, streams };
}

export function spdyForPort(port: number): SpdyOffer {
  const streams = (['error', 'data'] as const).map((streamtype) => ({
    channel: PORT_CHANNEL[streamtype],
    headers: { streamtype, port: String(port), requestid: '0' },
  }));
  return { protocol: 'portforward.k8s.io', streams };
}
