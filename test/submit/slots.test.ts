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
    async (scheduler, fates, most) => {
      const [begun, ended] = [[], []];
      let mostActive = 0;
      const later = () => scheduler.schedule(Promise.resolve());
      const tasks = fates.map((fate, place) => ({
        begin() {
          mostActive = Math.max(mostActive, begun.push(place) - ended.length);
          if (fate === 'throws at once') throw new TypeError(fate);
          return later().then(() => {
            if (fate === 'is refused') throw new Error(fate);
            return () => later().then(() => (fate === 'is too odd to read' ? undefined.reason : { place, fate }));
          });
        },
        failed: () => ({ place, fate }),
      }));
      await scheduler.waitFor(runInSlots(tasks, most, (result) => ended.push(result)));
      expect(begun).toEqual([...fates.keys()]);
      expect(ended.sort((a, b) => a.place - b.place).map(({ fate }) => fate)).toEqual(fates);
      expect(mostActive).toBeLessThanOrEqual(most);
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
