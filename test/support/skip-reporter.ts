import type { Reporter, TestModule } from 'vitest/node';

/** Closes a run with the tests that it skipped, by reason, so that a green run never hides what it left out. */
export class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const skipped = new Map<string, string[]>();
    for (const test of tests) {
      const result = test.result();
      if (result.state !== 'skipped' || !result.note) continue;
      skipped.set(result.note, [
        ...(skipped.get(result.note) ?? []),
        `${test.module.relativeModuleId} > ${test.fullName}`,
      ]);
    }
    for (const [reason, names] of skipped) console.log(`Skipped (${reason}):\n  ${names.join('\n  ')}\n`);
    const count = (state: string): string => `${tests.filter((test) => test.result().state === state).length} ${state}`;
    console.log(['passed', 'failed', 'skipped'].map(count).join(', '));
  }
}
