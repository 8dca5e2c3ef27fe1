// The API request rate and the memory of an attached `run`.
import { QUEUED } from '../../test/support/jobs.ts';
import { residentMegabytes } from '../../test/support/memory.ts';
import { untilAdmitted } from '../../test/support/queue.ts';
import type { Run } from '../../test/support/run.ts';
import type { Stage } from '../../test/support/stage.ts';
import { sleep } from '../../test/support/until.ts';
import type { Row } from './row.ts';
import { onCluster } from './environments.ts';

const WARM_UP_SECONDS = 5;
const MINUTES = 2;

export const requests = (): Promise<Row[]> => Promise.all([onCluster(whileRunning), onCluster(whileQueued)]);

export const memory = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    const kjob = stage.follow(stage.job('for s in $(seq 10); do seq 1000; sleep 1; done; echo last; sleep 99'));
    await kjob.printed(/^1$/m);
    const kubectl = stage.start('kubectl', ['logs', '--follow', 'job/job']);
    await Promise.all([kjob.printed(/last\n$/), kubectl.printed(/last\n$/)]);
    if (kjob.stdout !== kubectl.stdout) throw new Error('kjob and kubectl printed different logs.');
    const [ours = NaN, theirs = NaN] = [kjob, kubectl].map(({ child }) => residentMegabytes(child.pid, 'VmHWM'));
    const measured = `${(ours / theirs).toFixed(2)}×: ${ours.toFixed(0)} MB; \`kubectl logs -f\` ${theirs.toFixed(0)} MB`;
    return [{ title: 'Peak memory of `run`, one pod', measured, limit: '1.5×', isWithinLimit: ours / theirs <= 1.5 }];
  });

async function whileRunning(stage: Stage): Promise<Row> {
  const run = stage.follow(stage.job('echo begun; sleep 9999'));
  await run.printed(/begun/);
  return requestRate('Requests while a running Job is quiet', stage, run, 2);
}

async function whileQueued(stage: Stage): Promise<Row> {
  await stage.queue();
  await stage.create('jobs', stage.job('sleep 9999', { name: 'ahead', labels: QUEUED }));
  await untilAdmitted(stage);
  const run = stage.follow(stage.job('true', { labels: QUEUED }));
  await run.printed(/queued/, 'stderr');
  return requestRate('Requests while a Job is queued', stage, run, 8);
}

async function requestRate(title: string, stage: Stage, run: Run, limit: number): Promise<Row> {
  await sleep(WARM_UP_SECONDS);
  const before = (await stage.requests()).length;
  await sleep(MINUTES * 60);
  if (before === 0 || run.code !== undefined) throw new Error(`kjob made no requests, or exited early: ${run.stderr}`);
  const rate = ((await stage.requests()).length - before) / MINUTES;
  return { title, measured: `${rate} a minute`, limit: `${limit} a minute`, isWithinLimit: rate <= limit };
}
