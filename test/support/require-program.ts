import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { KUBERNETES_BIN } from '../../build/paths.ts';

export type Skip = (reason: string) => never;

/** Where the tests find programs. The test cluster's kubectl comes before the machine's. */
export const TEST_PATH = KUBERNETES_BIN + delimiter + process.env.PATH;

export const isInstalled = (program: string, path = TEST_PATH): boolean =>
  path.split(delimiter).some((folder) => existsSync(join(folder, program)));

/** Skips the test if the program is not installed. With CI=true, fails it instead. */
export function requireProgram(program: string, skip: Skip, path = TEST_PATH): void {
  if (isInstalled(program, path)) return;
  if (process.env.CI === 'true') throw new Error(`${program} is not installed, and with CI=true its tests must run.`);
  skip(`${program} is not installed`);
}
