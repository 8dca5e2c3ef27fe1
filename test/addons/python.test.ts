import { PYTHON_IMAGE } from '../support/addons.ts';
import { test } from '../support/fixtures.ts';

test("a Python program's output and exit code come through", async ({ stage }) => {
  stage.needs('python');
  const program = 'import sys, torch; print(torch.ones(3).sum().item()); sys.exit(3)';
  const run = stage.kjob(['run', `--image=${PYTHON_IMAGE}`, '--prefix=never', '--', 'python', '-c', program]);
  await run.expect({ code: 3, stdout: '3.0\n' });
});
