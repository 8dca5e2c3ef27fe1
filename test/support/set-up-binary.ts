import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { EXECUTABLE, ROOT } from '../../build/paths.ts';

/** Builds once for all of vitest's projects, whose workers inherit this environment. */
export default function setUpBinary(): void {
  if (process.env.KJOB_TEST_BINARY) return;
  execFileSync(process.execPath, [join(ROOT, 'build/build.ts')], { stdio: 'inherit' });
  process.env.KJOB_TEST_BINARY = EXECUTABLE;
}
