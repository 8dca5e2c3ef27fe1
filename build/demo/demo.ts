// npm run demo: a Job that queues, is preempted and finishes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ApiServer } from '../../test/support/api-server/api-server.ts';
import { Replay } from '../../test/support/api-server/replay.ts';
import { Cluster } from '../../test/support/cluster.ts';
import { QUEUED, shellJob } from '../../test/support/jobs.ts';
import { BINARY, Sandbox } from '../../test/support/sandbox.ts';
import { Stage } from '../../test/support/stage.ts';
import { readTrace } from '../../test/support/traces.ts';
import { type ClusterHandle, provideCluster } from '../cluster/control.ts';
import { PREEMPTION } from './preemption.ts';

const JOB = 'train';

// Ctrl-C reaches kjob too. This process ignores it, to clean up afterwards.
process.on('SIGINT', () => {});

const cluster = await provideCluster().catch((error: Error) => log(`Skipping the real cluster: ${error.message}.`));
if (cluster) await runOnCluster(cluster).finally(cluster.release);
else await runOnRecording();
process.exit(); // After Ctrl-C, `preempt` may still be waiting for the pod.

async function runOnCluster(address: ClusterHandle): Promise<void> {
  const stage = new Stage(await Cluster.connect(address));
  try {
    await stage.open();
    await stage.queue();
    log('The queue has quota for one Job. Ours waits behind another, and is then preempted by an urgent one.');
    await PREEMPTION.fillQuota(stage);
    const ended = run(stage, stage.job(PREEMPTION.script, { name: JOB, labels: QUEUED }));
    await Promise.race([ended, PREEMPTION.preempt(stage, JOB).then(() => ended)]);
  } finally {
    await stage.close();
  }
}

async function runOnRecording(): Promise<void> {
  log('Instead, a local server replays a trace recorded from a real cluster to the same binary.');
  const sandbox = new Sandbox();
  try {
    new Replay(await ApiServer.start(sandbox), readTrace('preemption'));
    await run(sandbox, shellJob(PREEMPTION.script, { name: JOB, labels: QUEUED }));
  } finally {
    await sandbox.close();
  }
}

async function run(sandbox: Sandbox, job: object): Promise<void> {
  sandbox.write('train.yaml', job);
  console.log('\n$ kubectl kjob run -f train.yaml');
  const env = { ...process.env, KUBECONFIG: sandbox.env.KUBECONFIG };
  const [code] = await once(
    spawn(BINARY, ['run', '-f', 'train.yaml'], { cwd: sandbox.dir, env, stdio: 'inherit' }),
    'close',
  );
  console.log(`$ echo $?\n${code}`);
  process.exitCode = code ?? 1;
}

function log(text: string): undefined {
  console.error(`demo: ${text}`);
}
