// kjob's speed compared with kubectl, stern and kueuectl on the same tasks.
import { fillLog, putJob } from '../../test/support/api-server/synthetic.ts';
import { QUEUED } from '../../test/support/jobs.ts';
import { median } from '../../test/support/memory.ts';
import { BINARY } from '../../test/support/sandbox.ts';
import { RBAC, finalCondition } from '../../test/support/resources.ts';
import { rule } from '../../test/support/rules.ts';
import type { Stage } from '../../test/support/stage.ts';
import { range, sleep, until } from '../../test/support/until.ts';
import { ensureInstalled } from '../programs.ts';
import { type Command, launch, compareTimes, sameBytes, sameLines, sameMatches } from './measure.ts';
import { type Row, ratioRow } from './row.ts';
import { onCluster, onLoopback } from './environments.ts';

const KJOB_LOGS: Command = [BINARY, 'logs', 'job', '--prefix=never'];

const sternLogs = async (...flags: string[]): Promise<Command> => [
  await ensureInstalled('stern'),
  'job/job',
  '--no-follow',
  '--output=raw',
  '--only-log-lines',
  ...flags,
];

export const version = (): Promise<Row[]> =>
  onLoopback(async (_server, sandbox) => {
    const printsVersion = (output: Buffer): string => (/\d+\.\d+\.\d+/.test(output.toString()) ? 'a version' : '');
    const times = await compareTimes(
      sandbox,
      { kjob: [BINARY, '--version'], kubectl: ['kubectl', 'version', '--client'] },
      41,
      printsVersion,
    );
    return [ratioRow('`--version`', times, 1)];
  });

export const status = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    await stage.create('jobs', stage.job('sleep 999', { name: 'measured' }));
    await until(async () => (await stage.get('jobs/measured')).status.ready);
    const commands: Record<string, Command> = {
      kjob: [BINARY, 'status', 'measured'],
      plugin: ['kubectl', 'kjob', 'status', 'measured'],
      kubectl: ['kubectl', 'get', 'job', 'measured'],
    };
    const showsRunning = (output: Buffer): string => (/measured[^]*running/i.test(output.toString()) ? 'running' : '');
    const { plugin = NaN, ...times } = await compareTimes(stage, commands, 41, showsRunning);
    return [
      ratioRow('`status` of one Job', times, 1.2),
      ratioRow('The same, called through kubectl', { ...times, kjob: plugin }),
    ];
  });

export const onePod = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    await stage.create('jobs', stage.job('seq 60000 | sed "s/$/ is a line of a training log/"; sleep 3'));
    await stage.finished();
    const times = await compareTimes(
      stage,
      { kjob: KJOB_LOGS, kubectl: ['kubectl', 'logs', 'job/job'], stern: await sternLogs() },
      11,
      sameBytes,
    );
    return [ratioRow('`logs`, one pod, 60,000 lines', times, 1.3)];
  });

export const manyPods = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    const spec = { completionMode: 'Indexed', completions: 100, parallelism: 25 };
    await stage.create('jobs', stage.job('seq 100 | sed "s/^/$JOB_COMPLETION_INDEX: line /"; sleep 1', { spec }));
    await until(async () => finalCondition(await stage.get('jobs/job')), 600);
    await sleep(10); // Lets the kubelet finish removing the pod sandboxes, which competes for CPU.
    const times = await compareTimes(
      stage,
      { kjob: KJOB_LOGS, stern: await sternLogs('--max-log-requests=50', '--qps=-1') },
      11,
      sameLines,
    );
    return [ratioRow('`logs`, 100 finished pods', times, 1)];
  });

export const list = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    await stage.queue();
    await allowPendingWorkloads(stage);
    await stage.create('jobs', stage.job('sleep 9999', { name: 'ahead', labels: QUEUED }));
    const names = range(1000, 1999).map((number) => `queued-${number}`);
    while (names.length > 0) {
      await Promise.all(
        names.splice(0, 10).map((name) => stage.create('jobs', stage.job('true', { name, labels: QUEUED }))),
      );
    }
    const hasConditions = ({ status }: { status?: { conditions?: unknown } }): unknown => status?.conditions;
    await until(
      () => sleep(3).then(async () => (await stage.list('workloads')).filter(hasConditions).length > 1000),
      600,
    );
    const commands: Record<string, Command> = {
      kjob: [BINARY, 'list'],
      kubectl: ['kubectl', 'get', 'jobs,workloads'],
      kueuectl: ['kueuectl', 'list', 'workload'],
    };
    return [
      ratioRow('`list`, 1,000 queued Jobs', await compareTimes(stage, commands, 9, sameMatches(/queued-\d{4}/g)), 1),
    ];
  });

export const logPath = (): Promise<Row[]> =>
  onLoopback(async (server, sandbox) => {
    putJob(server, 'job', { state: 'succeeded' });
    fillLog(server.log('job-0'), 200e6);
    const times = await compareTimes(sandbox, { kjob: KJOB_LOGS, stern: await sternLogs() }, 3, sameBytes);
    return [ratioRow('The log path alone, 200 MB (loopback server)', times, 0.5)];
  });

export const verdict = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    const lags: number[] = [];
    for (const name of range(1, 7).map((number) => `job-${number}`)) {
      await stage.create('jobs', stage.job('sleep 1', { name }));
      const [kjob, kubectl] = await Promise.all([
        launch(stage, [BINARY, 'wait', name], 'ignore').finished,
        launch(stage, ['kubectl', 'wait', `job/${name}`, '--for=condition=Complete', '--timeout=2m'], 'ignore')
          .finished,
      ]);
      lags.push(kjob.endedAt - kubectl.endedAt);
    }
    const lag = median(lags);
    const measured = `${Math.abs(lag).toFixed(0)} ms ${lag < 0 ? 'before' : 'after'} \`kubectl wait\``;
    return [
      { title: "From the Job's final condition to exit", measured, limit: '100 ms after', isWithinLimit: lag <= 100 },
    ];
  });

/** kueuectl fails without this permission, which kjob does not need. */
async function allowPendingWorkloads(stage: Stage): Promise<void> {
  const metadata = { name: stage.namespace };
  const rules = [rule('visibility.kueue.x-k8s.io', ['clusterqueues/pendingworkloads'], ['get'])];
  await stage.createGlobal(`${RBAC}/clusterroles`, { metadata, rules });
  await stage.createGlobal(`${RBAC}/clusterrolebindings`, {
    metadata,
    roleRef: { kind: 'ClusterRole', ...metadata },
    subjects: [{ kind: 'Group', name: `system:serviceaccounts:${stage.namespace}` }],
  });
}
