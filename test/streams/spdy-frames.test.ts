import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameReader } from '../../src/streams/wire/spdy-frames.ts';
import { spdyControl, spdyData } from '../support/api-server/stream-links.ts';

const id = fc.integer({ min: 1, max: 2 ** 31 - 1 });

/** Each frame, with what a reader should report of it. */
const frame = fc.oneof(
  fc.tuple(id, fc.string({ maxLength: 40, size: 'max' }), fc.boolean()).map(([stream, text, isFin]) => ({
    bytes: spdyData(stream, text, { isFin }),
    events: [...(text ? [`data ${stream} ${text}`] : []), ...(isFin ? [`end ${stream}`] : [])],
  })),
  id.map((stream) => ({ bytes: spdyControl('rstStream', stream, 5), events: [`reset ${stream}`] })),
  id.map((ping) => ({ bytes: spdyControl('ping', ping), events: [`ping ${ping}`] })),
  fc
    .tuple(fc.constantFrom('synReply', 'goAway'), fc.array(id))
    .map(([type, words]) => ({ bytes: spdyControl(type, ...words), events: [] })),
);

test('frames read the same wherever the connection splits them', async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  const property = fc.property(fc.array(frame), sizes, (frames, chunkSizes) => {
    const events = [];
    let text = '';
    const reader = new FrameReader({
      onData(stream, data, isFrameEnd) {
        text += data;
        if (!isFrameEnd) return;
        events.push(`data ${stream} ${text}`);
        text = '';
      },
      onEnd: (stream) => events.push(`end ${stream}`),
      onReset: (stream) => events.push(`reset ${stream}`),
      onPing: (ping) => events.push(`ping ${ping}`),
    });
    const all = Buffer.concat(frames.map(({ bytes }) => bytes));
    for (let start = 0, turn = 0; start < all.length; turn++) {
      reader.write(all.subarray(start, (start += chunkSizes[turn % chunkSizes.length])));
    }
    expect(events).toEqual(frames.flatMap((one) => one.events));
  });
  await fc.assert(property, { seed: 17, numRuns: 300 });
});
