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
import { COMPETITION } from './story.ts';

const JOB = 'train';

// Ctrl-C reaches kjob too. This process stays to clean up.
process.on('SIGINT', () => {});

const provided = await provideCluster().catch((error: Error) => say(`Skipping the real cluster: ${error.message}.`));
if (provided) await live(provided).finally(provided.release);
else await recorded();
process.exit(); // After Ctrl-C, the story may still be waiting for its pod.

async function live(address: ClusterHandle): Promise<void> {
  const stage = new Stage(await Cluster.connect(address));
  try {
    await stage.open();
    await stage.queue();
    say('The queue has room for one Job. Another one holds it, and an urgent one will come.');
    await COMPETITION.before(stage);
    const ended = run(stage, stage.job(COMPETITION.script, { name: JOB, labels: QUEUED }));
    await Promise.race([ended, COMPETITION.during(stage, JOB).then(() => ended)]);
  } finally {
    await stage.close();
  }
}

async function recorded(): Promise<void> {
  say('Instead, a local server replays a trace recorded from a real cluster to the same binary.');
  const sandbox = new Sandbox();
  try {
    new Replay(await ApiServer.start(sandbox), readTrace('preemption'));
    await run(sandbox, shellJob(COMPETITION.script, { name: JOB, labels: QUEUED }));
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

function say(text: string): undefined {
  console.error(`demo: ${text}`);
}
