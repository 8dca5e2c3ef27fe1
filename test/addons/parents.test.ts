import { KIND_RULES } from '../support/addons.ts';
import { test } from '../support/fixtures.ts';
import { expectOutcome } from '../support/parents/expect.ts';
import { PARENT_SCENARIOS } from '../support/parents/scenarios.ts';

for (const { name, addon, prepare, disturb, expected } of PARENT_SCENARIOS) {
  test(`run follows ${name} to its end`, async ({ stage }) => {
    stage.needs(addon);
    await stage.grant(KIND_RULES);
    const manifest = stage.write('parent.json', await prepare(stage));
    const run = stage.kjob(['run', '-f', manifest, '--prefix=never']);
    await Promise.all([disturb?.(stage), run.expect({ code: expected.code })]);
    expectOutcome(run, expected);
  });
}
