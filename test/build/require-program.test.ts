import { expect, vi } from 'vitest';
import { test } from '../support/fixtures.ts';
import { requireProgram } from '../support/require-program.ts';

test('a missing program skips a test, and with CI=true fails it', ({ sandbox }) => {
  const skip = vi.fn();
  sandbox.write('present', '', { mode: 0o755 });
  sandbox.onClose(() => vi.unstubAllEnvs());
  vi.stubEnv('CI', '');
  for (const program of ['present', 'absent']) requireProgram(program, skip, sandbox.dir);
  expect(skip.mock.calls).toEqual([['absent is not installed']]);
  vi.stubEnv('CI', 'true');
  expect(() => requireProgram('absent', skip, sandbox.dir)).toThrow(/absent is not installed.*CI=true/);
});
