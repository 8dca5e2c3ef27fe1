import { dirname } from 'node:path';
import type { Reporter, TestModule } from 'vitest/node';

/** Ends a run with a line for each reason to skip, so that a green run never hides what it left out. */
export class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const foldersByReason = new Map<string, string[]>();
    for (const test of tests) {
      const result = test.result();
      // A test that -t filtered out has no note.
      if (result.state !== 'skipped' || !result.note) continue;
      const folders = foldersByReason.get(result.note) ?? [];
      foldersByReason.set(result.note, [...folders, dirname(test.module.relativeModuleId)]);
    }
    for (const [reason, folders] of foldersByReason) {
      console.log(`Skipped ${folders.length} in ${[...new Set(folders)].sort().join(', ')}: ${reason}.`);
    }
    if (foldersByReason.size > 0) console.log('docs/contributing.md, under "Tests", says what these need.');
    const count = (state: string): string => `${tests.filter((test) => test.result().state === state).length} ${state}`;
    console.log(['passed', 'failed', 'skipped'].map(count).join(', '));
  }
}
