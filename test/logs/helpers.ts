import { expect } from 'vitest';
import type { ContainerLog } from '../support/api-server/container-log.ts';
import { SECOND, type FakeClock } from '../support/fake-clock.ts';
import { test as inProcessTest, type InProcessRun } from '../support/in-process.ts';

export const NO_WARNING = /^(?![^]*(missing|incomplete|cannot))/;

/** Prints numbered lines of 8 kB, and knows which of them a run should have printed. */
export class Counter {
  printed = 0;
  readonly #log: ContainerLog;

  constructor(log: ContainerLog) {
    this.#log = log;
  }

  print(kilobytes: number): void {
    for (let left = kilobytes; left > 0; left -= 64)
      this.#log.print(...Array.from({ length: 8 }, () => `${++this.printed}`.padEnd(8000)));
  }

  /** Prints each second, and rotates every tenth. `wait` lets that second pass. */
  async flood(seconds: number, wait: (ms: number) => unknown): Promise<void> {
    for (let second = 1; second <= seconds; second++) {
      this.print(128);
      const waited = wait(SECOND);
      if (waited) await waited;
      if (second % 10 === 0) this.#log.rotate();
    }
  }

  /** Checks that the lines of `-o json` are in order and whole, with a gap event at each hole and nowhere else. */
  expectHoles(run: InProcessRun, holes: number | 'some'): void {
    const [found, reported] = [[], []] as [number[], number[]];
    let last = 0;
    for (const event of [...run.events(), { type: 'log', line: `${this.printed + 1}`.padEnd(8000) }]) {
      if (event.type === 'gap') reported.push(last);
      if (event.type !== 'log') continue;
      expect([event.line.length, parseInt(event.line) > last]).toEqual([8000, true]);
      if (parseInt(event.line) > last + 1) found.push(last);
      last = parseInt(event.line);
    }
    expect(reported).toEqual(found);
    if (holes === 'some') expect(found).not.toEqual([]);
    else expect(found).toHaveLength(holes);
  }
}

type Fixtures = {
  /** Of the running Job `train`. */
  log: ContainerLog;
  counter: Counter;
  /** Starts `logs -f train`, and resolves once it has caught up. */
  follow: (flags?: string) => Promise<InProcessRun>;
};

export const test = inProcessTest.extend<Fixtures>({
  async log({ jobs, server }, use) {
    jobs.add('train');
    await use(server.log(jobs.start('train').metadata.name));
  },
  counter: ({ log }, use) => use(new Counter(log)),
  follow: ({ kjob, clock, log: _log }, use) =>
    use((flags) => started(kjob(`logs -f train ${flags ?? ''}`.trim()), clock)),
});

async function started(run: InProcessRun, clock: FakeClock): Promise<InProcessRun> {
  await clock.advance(SECOND);
  return run;
}

/** A progress bar that redraws itself with `\r`, and whose text never repeats. */
export function progressBar(from: number, kilobytes: number): string {
  return Array.from({ length: kilobytes }, (_, step) => `\r${from + step}`.padEnd(1024)).join('');
}

/** Compares long texts without printing them. */
export function expectSame(actual: string, expected: string): void {
  expect([actual.length, actual === expected]).toEqual([expected.length, true]);
}
