import { expect } from 'vitest';
import type { ParentScenario } from './scenario.ts';

/** Checks what `run --prefix=never` printed. Ray's own lines, and those that pace a script, are let through. */
export function expectOutcome(
  { stdout, stderr }: { stdout: string; stderr: string },
  expected: ParentScenario['expected'],
): void {
  const programLines = stdout
    .split('\n')
    .filter((line) => /^(rank|attempt|initializer|begun|before|after)\b/.test(line));
  expect(programLines.sort(), stdout + stderr).toEqual(expected.lines.toSorted());
  expect(stdout).toMatch(expected.stdout ?? '');
  // A Ray node prints this as it starts.
  expect(stdout).not.toMatch(/Local node IP|Usage stats/);
  expect(stderr).toMatch(expected.stderr);
  expect(stderr).not.toMatch(/missing|warning: (?!.*the submitter ended)/);
}
