import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { exitCodeOf } from '../../src/wait/endings.ts';
import { runInSlots } from '../../src/submit/slots.ts';

const FATES = ['succeeds', 'fails', 'is refused', 'throws at once', 'is too odd to read'];

test('however each Job ends and in whatever order, its slot is freed, and no more than the limit are active', async () => {
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.array(fc.constantFrom(...FATES), { maxLength: 20 }),
    fc.integer({ min: 1, max: 5 }),
    async (scheduler, fates, maxActive) => {
      const [started, ended] = [[], []];
      let peakActive = 0;
      const later = () => scheduler.schedule(Promise.resolve());
      const tasks = fates.map((fate, index) => ({
        start() {
          peakActive = Math.max(peakActive, started.push(index) - ended.length);
          if (fate === 'throws at once') throw new TypeError(fate);
          return later().then(() => {
            if (fate === 'is refused') throw new Error(fate);
            return () => later().then(() => (fate === 'is too odd to read' ? undefined.reason : { index, fate }));
          });
        },
        onError: () => ({ index, fate }),
      }));
      await scheduler.waitFor(runInSlots(tasks, maxActive, (result) => ended.push(result)));
      expect(started).toEqual([...fates.keys()]);
      expect(ended.sort((a, b) => a.index - b.index).map(({ fate }) => fate)).toEqual(fates);
      expect(peakActive).toBeLessThanOrEqual(maxActive);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 300 });
});

test.each([
  [[[0], [0]], 0],
  [[[0], [126], [8]], 126],
  [[[130, 'FailFast'], [8]], 8],
  [[[8], [130, 'Interrupted']], 130],
])('the ends %j give exit code %i', (ends, code) => {
  expect(exitCodeOf(ends.map(([exitCode, reason]) => ({ exitCode, reason })))).toBe(code);
});
