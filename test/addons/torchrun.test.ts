import { expect } from 'vitest';
import { KIND_RULES, PYTHON_IMAGE } from '../support/addons.ts';
import { test } from '../support/fixtures.ts';
import { QUEUED } from '../support/jobs.ts';
import { rule, USUAL_RULES } from '../support/rules.ts';
import { until } from '../support/until.ts';

/**
 * Rank r pulls one weight towards r + 1. Only if the two average their gradients, and no step is lost or repeated, is
 * the weight 1.5 * (1 - 0.8 ** steps). The first attempt stays at step 5, exchanging tensors, until it is killed.
 */
const TRAIN = `
import os, time, torch, torch.distributed as dist

CHECKPOINT = os.environ["CHECKPOINT"]
attempt = os.environ["KJOB_RESTART_ATTEMPT"]
dist.init_process_group("gloo")
rank = dist.get_rank()
saved = torch.load(CHECKPOINT) if os.path.exists(CHECKPOINT) else {"weight": torch.zeros(1), "step": 0}
weight, done = saved["weight"].requires_grad_(), saved["step"]
print(f"train: rank {rank} attempt {attempt} starts after step {done}", flush=True)

for step in range(done + 1, 11):
    (gradient,) = torch.autograd.grad(((weight - (rank + 1)) ** 2).sum(), weight)
    dist.all_reduce(gradient)
    weight.data -= 0.1 * gradient / dist.get_world_size()
    if rank == 0:
        torch.save({"weight": weight.detach(), "step": step}, CHECKPOINT + ".new")
        os.replace(CHECKPOINT + ".new", CHECKPOINT)
    dist.barrier()
    if attempt == "0" and step == 5:
        print(f"train: rank {rank} has saved step 5", flush=True)
        while True:
            dist.barrier()
            time.sleep(1)
print(f"train: rank {rank} ends with weight {weight.item():.4f}", flush=True)
dist.destroy_process_group()
`;

const SERVICES = rule('', ['services'], ['create', 'get']);

test.for([
  ['a JobSet', KIND_RULES, /created jobset\/job/],
  ['the attached client', USUAL_RULES, /attempt 1 of 2 failed/],
])(
  'torchrun recovers from its checkpoint when a rank is killed, restarted by %s',
  async ([, rules, stderr], { stage }) => {
    stage.needs('python', 'jobset');
    await Promise.all([stage.queue(), stage.grant([...rules, SERVICES, rule('', ['configmaps'], ['create', 'get'])])]);
    stage.write('project/train.py', TRAIN);
    const container = {
      image: PYTHON_IMAGE,
      command: ['torchrun', 'train.py'],
      env: [{ name: 'CHECKPOINT', value: '/scratch/checkpoint.pt' }],
      resources: { requests: { cpu: '50m' } },
    };
    const flags = ['--nodes=2', '--retries=1', '--code=project', '--stuck-timeout=2m'];
    const run = stage.follow(stage.job('', { labels: QUEUED, container }), { flags });
    // PyTorch is imported twice in each pod, which on a busy machine takes minutes.
    await until(() => run.code !== undefined || run.stdout.match(/has saved step 5/g)?.length === 2, 900);
    expect(run.code, run.stdout + run.stderr).toBeUndefined();

    const pods = await stage.list('pods');
    await stage.remove(`pods/${pods.find(({ spec }) => spec.hostname === 'job-1').metadata.name}`);

    await run.expect({ code: 0, stderr });
    const weight = (1.5 * (1 - 0.8 ** 10)).toFixed(4);
    // The ranks' lines interleave, but each rank's own are in order.
    for (const rank of [0, 1]) {
      expect(run.lines.filter((line) => line.startsWith(`train: rank ${rank}`))).toEqual([
        `train: rank ${rank} attempt 0 starts after step 0`,
        `train: rank ${rank} has saved step 5`,
        `train: rank ${rank} attempt 1 starts after step 5`,
        `train: rank ${rank} ends with weight ${weight}`,
      ]);
    }
  },
);
