import { QUEUED } from '../../test/support/jobs.ts';
import type { Stage } from '../../test/support/stage.ts';
import { until } from '../../test/support/until.ts';
import { PREEMPTION } from '../demo/preemption.ts';

/** Creates the Job `train`, and resolves once it has reached the state to record. */
export type Scenario = (stage: Stage) => Promise<unknown>;

export const JOB = 'train';
const COUNT_ATTEMPT = 'echo >>/scratch/attempts; n=$(wc -l </scratch/attempts); echo attempt $n; sleep 1';

const submit = (stage: Stage, script: string, parts = {}): Promise<unknown> =>
  stage.create('jobs', stage.job(script, { name: JOB, ...parts }));

const runToEnd =
  (script: string, parts: (stage: Stage) => object = () => ({})): Scenario =>
  async (stage) => {
    await submit(stage, script, parts(stage));
    await stage.finished(JOB);
  };

export const SCENARIOS: Record<string, Scenario> = {
  success: runToEnd('echo one; sleep 1; echo two; sleep 1'),
  'exit-code': runToEnd('echo oops; sleep 1; exit 7'),
  retry: runToEnd(`${COUNT_ATTEMPT}; [ $n = 2 ]`, () => ({ spec: { backoffLimit: 2 } })),
  'restart-limit': runToEnd(`${COUNT_ATTEMPT}; sleep 1; exit 7`, () => ({
    spec: { backoffLimit: 2 },
    pod: { restartPolicy: 'OnFailure' },
  })),
  'init-failure': runToEnd('echo main', (stage) => ({
    pod: { initContainers: [stage.container('prepare', 'echo no data; sleep 1; exit 5')] },
  })),
  'native-sidecar': runToEnd('echo main; sleep 1; exit 3', (stage) => ({
    pod: { initContainers: [{ ...stage.container('proxy', 'echo proxy; sleep 999'), restartPolicy: 'Always' }] },
  })),
  deadline: runToEnd('echo begun; sleep 99', () => ({ spec: { activeDeadlineSeconds: 12 } })),
  'failed-index': runToEnd(
    'echo index $JOB_COMPLETION_INDEX; sleep 1; [ $JOB_COMPLETION_INDEX != 1 ] || exit 4',
    () => ({
      spec: {
        completionMode: 'Indexed',
        completions: 3,
        parallelism: 3,
        backoffLimit: undefined,
        backoffLimitPerIndex: 0,
      },
    }),
  ),

  async 'image-pull'(stage) {
    await submit(stage, 'true', { container: { image: 'localhost:1/absent:1' } });
    await until(async () => JSON.stringify(await stage.list('pods')).includes('ImagePullBackOff'));
  },

  async preemption(stage) {
    await stage.queue();
    await PREEMPTION.fillQuota(stage);
    await submit(stage, PREEMPTION.script, { labels: QUEUED });
    await PREEMPTION.preempt(stage, JOB);
    await stage.finished(JOB);
  },

  async 'max-exec-time'(stage) {
    await stage.queue();
    await submit(stage, 'echo begun; sleep 99', {
      labels: { ...QUEUED, 'kueue.x-k8s.io/max-exec-time-seconds': '12' },
    });
    await until(async () => (await stage.list('workloads'))[0]?.spec.active === false);
    await until(async () => (await stage.list('pods')).length === 0);
  },
};
