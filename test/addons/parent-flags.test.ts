import { expect } from 'vitest';
import { KIND_RULES, PYTHON_IMAGE } from '../support/addons.ts';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { createRuntime, trainJobOf } from '../support/parents/ranks.ts';
import { rayJob } from '../support/parents/ray.ts';
import { makeParentQueue } from '../support/parents/scenario.ts';
import { READ, rule } from '../support/rules.ts';

const KINDS = [
  {
    resource: 'trainjobs',
    addon: 'trainer',
    prepare: async (stage) => (await createRuntime(stage), trainJobOf({ image: IMAGE })),
  },
  {
    resource: 'rayjobs',
    addon: 'ray',
    prepare: (stage) => rayJob(stage, '', { spec: { shutdownAfterJobFinishes: undefined } }),
  },
] as const;

for (const { resource, addon, prepare } of KINDS) {
  test(`-e, --code, --queue, --reattach, exec and --rm work on ${resource}`, async ({ stage }) => {
    stage.needs(addon);
    await stage.allowStreams(...KIND_RULES, rule('', ['configmaps'], [...READ, 'create']));
    await makeParentQueue(stage);
    stage.write('project/main.sh', 'echo "$GREETING from $PWD"; until [ -e done ]; do sleep 0.2; done; exit 3');
    const manifest = stage.write('parent.json', await prepare(stage));
    const flags = ['-f', manifest, '-e', 'GREETING=hello', `--code=${stage.dir}/project`, '--queue=main'];
    const submit = (...more) => stage.kjob(['run', ...flags, ...more, '--', 'sh', 'main.sh']);

    const run = submit('--rm', '--prefix=never');
    await run.printed(/created/, 'stderr');
    await stage.kjob(['wait', 'train', '--for=running']).expect({ code: 0 });
    await run.printed(/^hello from \/workspace$/m);
    // By now a child has the parent's name.
    await submit('--reattach', '--detach').expect({ code: 0 });
    if (resource === 'rayjobs') await expectDashboard(stage);
    await stage.kjob(['exec', 'train', '--', 'touch', '/workspace/done']).expect({ code: 0 });
    await run.expect({ code: 3, stderr: /code 3/ });
    await stage.gone(`${resource}/train`);
  });
}

test("torchrun's ranks find each other in a TrainJob with --code", async ({ stage }) => {
  stage.needs('trainer', 'python');
  await stage.grant([...KIND_RULES, rule('', ['configmaps'], [...READ, 'create'])]);
  await createRuntime(stage);
  const program = [
    'import torch, torch.distributed as dist',
    'dist.init_process_group("gloo")',
    'total = torch.tensor(dist.get_rank() + 1)',
    'dist.all_reduce(total)',
    'print("total", total.item())',
  ];
  stage.write('project/train.py', program.join('\n'));
  const manifest = stage.write('parent.json', trainJobOf({ image: PYTHON_IMAGE }));
  const flags = ['-f', manifest, `--code=${stage.dir}/project`, '--nodes=2', '--prefix=never'];
  await stage
    .kjob(['run', ...flags, '--', 'torchrun', 'train.py'])
    .expect({ code: 0, stdout: /^total 3$[^]*^total 3$/m });
});

async function expectDashboard(stage) {
  const forward = stage.kjob(['port-forward', 'train', '0:8265']);
  await forward.printed(/http:\S+:\d+/, 'stderr');
  const reply = await fetch(`${/http:\S+:\d+/.exec(forward.stderr)[0]}/api/version`);
  expect(await reply.json()).toHaveProperty('ray_version');
  forward.kill();
}
