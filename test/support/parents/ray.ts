import { RAY_IMAGE } from '../addons.ts';
import { gate } from '../gates.ts';
import type { Json } from '../resources.ts';
import type { Stage } from '../stage.ts';
import { until } from '../until.ts';
import { PARENT, type ParentScenario, preempt, queued, untilLogged } from './scenario.ts';

const SUBMITTER = `job-name=${PARENT}`;

/** Sets `$attempt`, and has a Ray task print it. */
const BEGIN = `echo >>/scratch/attempts; attempt=$(wc -l </scratch/attempts)
python -c "import ray; print(ray.get(ray.remote(lambda n: f'attempt {n}').remote($attempt)))" || exit`;

/** A RayJob whose entrypoint runs a shell script on the head. The script may use /scratch and gates. */
export function rayJob(stage: Stage, script: string, { spec = {}, workers = 0 } = {}): Json {
  const container = {
    name: 'ray',
    image: RAY_IMAGE,
    command: undefined,
    resources: { requests: { cpu: '50m' } },
    // Ray quotes an entrypoint's arguments for another shell, so the script goes in a variable.
    env: [{ name: 'SCRIPT', value: script }],
    lifecycle: { postStart: { exec: { command: ['sh', '-c', 'echo "$SCRIPT" >/script'] } } },
  };
  const { template } = stage.job('', { container }).spec;
  const rayStartParams = { 'num-cpus': '1', 'object-store-memory': '80000000' };
  const group = { groupName: 'small', replicas: workers, maxReplicas: workers, rayStartParams, template };
  return {
    apiVersion: 'ray.io/v1',
    kind: 'RayJob',
    metadata: { name: PARENT },
    spec: {
      entrypoint: 'sh /script',
      shutdownAfterJobFinishes: true,
      rayClusterSpec: { headGroupSpec: { rayStartParams, template }, workerGroupSpecs: workers ? [group] : undefined },
      ...spec,
    },
  };
}

const headOf = async (stage: Stage): Promise<string> =>
  (await stage.list('pods?labelSelector=ray.io/node-type=head'))[0].metadata.name;

const openGate = async (stage: Stage): Promise<void> =>
  stage.patch(`pods/${await headOf(stage)}`, { metadata: { annotations: { 'gate-go': 'open' } } });

export const RAY_JOB_SCENARIOS: Record<string, ParentScenario> = {
  success: {
    prepare: async (stage) => rayJob(stage, BEGIN, { workers: 1 }),
    expected: { code: 0, lines: ['attempt 1'], stderr: /succeeded/ },
  },
  failure: {
    prepare: async (stage) => rayJob(stage, `${BEGIN}; exit 7`),
    expected: { code: 7, lines: ['attempt 1'], stderr: /failed.*code 7/ },
  },
  restart: {
    prepare: async (stage) => rayJob(stage, `${BEGIN}; [ $attempt = 2 ]`, { spec: { backoffLimit: 1 } }),
    expected: { code: 0, lines: ['attempt 1', 'attempt 2'], stderr: /restart[^]*succeeded/i },
  },
  preemption: {
    prepare: (stage) => queued(stage, rayJob(stage, `${BEGIN}; [ $attempt = 2 ] && exit 5; sleep 999`)),
    async disturb(stage) {
      await untilLogged(stage, SUBMITTER, /^attempt 1/m);
      await preempt(stage);
    },
    expected: {
      code: 5,
      lines: ['attempt 1', 'attempt 2'],
      stderr: /admitted[^]*preempted[^]*admitted[^]*failed.*code 5/,
    },
  },
  stopped: {
    prepare: async (stage) => rayJob(stage, 'echo begun; sleep 999'),
    async disturb(stage) {
      await untilLogged(stage, SUBMITTER, /^begun/m);
      const { status } = await stage.get(`rayjobs/${PARENT}`);
      await stage.create(`pods/${await headOf(stage)}:8265/proxy/api/jobs/${status.jobId}/stop`, {});
    },
    expected: { code: 1, lines: ['begun'], stderr: /failed.*stopped/ },
  },
  'lost-submitter': {
    prepare: async (stage) => rayJob(stage, `echo before; ${gate()}; echo after`),
    async disturb(stage) {
      const [first] = await untilLogged(stage, SUBMITTER, /^before/m);
      await stage.remove(`pods/${first}`);
      await until(async () => (await untilLogged(stage, SUBMITTER, /^before/m)).some((pod) => pod !== first), 500);
      await openGate(stage);
    },
    expected: { code: 0, lines: ['before', 'after'], stderr: /succeeded/ },
  },
  'early-submitter': {
    async prepare(stage) {
      const submit = 'ray job submit --address http://$RAY_DASHBOARD_ADDRESS --submission-id $RAY_JOB_SUBMISSION_ID';
      const { template } = stage.job(`${submit} --no-wait -- sh /script`, { container: { image: RAY_IMAGE } }).spec;
      return rayJob(stage, `${gate()}; sleep 6; exit 4`, { spec: { submitterPodTemplate: template } });
    },
    async disturb(stage) {
      await untilLogged(stage, SUBMITTER, /submitted successfully/);
      await stage.finished(PARENT);
      await openGate(stage);
    },
    expected: { code: 4, lines: [], stderr: /the submitter ended before[^]*failed.*code 4/ },
  },
  'http-mode': {
    prepare: async (stage) => rayJob(stage, 'exit 3', { spec: { submissionMode: 'HTTPMode' } }),
    expected: { code: 3, lines: [], stdout: /^$/, stderr: /in no pod[^]*failed.*code 3/ },
  },
  'sidecar-mode': {
    prepare: async (stage) => rayJob(stage, 'echo begun; exit 6', { spec: { submissionMode: 'SidecarMode' } }),
    expected: { code: 6, lines: ['begun'], stderr: /failed.*code 6/ },
  },
};
