// A JobSet and a TrainJob that run the same two ranks, so that they share their scenarios.
import { IMAGE } from '../jobs.ts';
import type { Json } from '../resources.ts';
import type { Stage } from '../stage.ts';
import { PARENT, type ParentScenario, preempt, queued, untilLogged } from './scenario.ts';

const STEP = 'trainer.kubeflow.org/trainjob-ancestor-step';
const RANKS = 2;

/** Sets `$rank` and `$attempt`, prints them, and waits until the other rank has done so too. */
const BEGIN = `trap 'exit 143' TERM; rank=$JOB_COMPLETION_INDEX
echo >>/scratch/$rank; attempt=$(wc -l </scratch/$rank); echo rank $rank attempt $attempt
until [ "$(cat /scratch/0 /scratch/1 2>&- | wc -l)" -ge $((2 * attempt)) ]; do sleep 0.2; done; sleep 3`;
const WAIT = 'sleep 999 & wait';

type MakeParent = (stage: Stage, script: string, jobSetSpec?: object) => Promise<Json>;

/** A replicated Job of one container, which has the group's name. */
function groupOf(stage: Stage, name: string, script: string, spec: object = {}): Json {
  const container = { name, resources: { requests: { cpu: '20m' } } };
  return { name, template: { spec: stage.job(script, { container, spec }).spec } };
}

export const jobSet: MakeParent = async (stage, script, spec) => ({
  apiVersion: 'jobset.x-k8s.io/v1alpha2',
  kind: 'JobSet',
  metadata: { name: PARENT },
  spec: { replicatedJobs: [groupOf(stage, 'node', script, { parallelism: RANKS, completions: RANKS })], ...spec },
});

/** Creates a runtime for PyTorch, whose pods have /scratch. With `initializer`, that script runs before the ranks. */
export async function createRuntime(stage: Stage, jobSetSpec: object = {}, initializer?: string): Promise<void> {
  const step = (label: string, group: Json): Json => ({
    ...group,
    template: { ...group.template, metadata: { labels: { [STEP]: label } } },
  });
  const node = step('trainer', groupOf(stage, 'node', 'ls /scratch'));
  const first = 'dataset-initializer';
  const replicatedJobs = initializer
    ? [step(first, groupOf(stage, first, initializer)), { ...node, dependsOn: [{ name: first, status: 'Complete' }] }]
    : [node];
  await stage.create('trainingruntimes', {
    apiVersion: 'trainer.kubeflow.org/v1alpha1',
    kind: 'TrainingRuntime',
    metadata: { name: 'torch' },
    spec: { mlPolicy: { numNodes: 1, torch: {} }, template: { spec: { replicatedJobs, ...jobSetSpec } } },
  });
}

export const trainJobOf = (trainer: object, spec: object = {}): Json => ({
  apiVersion: 'trainer.kubeflow.org/v1alpha1',
  kind: 'TrainJob',
  metadata: { name: PARENT },
  spec: { runtimeRef: { kind: 'TrainingRuntime', name: 'torch' }, trainer: { numNodes: RANKS, ...trainer }, ...spec },
});

const shellTrainer = (script: string): object => ({ image: IMAGE, command: ['sh', '-c', script] });

const trainJob: MakeParent = async (stage, script, jobSetSpec) => {
  await createRuntime(stage, jobSetSpec);
  return trainJobOf(shellTrainer(script));
};

const linesOf = (...attempts: number[]): string[] =>
  attempts.flatMap((attempt) => [`rank 0 attempt ${attempt}`, `rank 1 attempt ${attempt}`]);

const scenariosOf = (make: MakeParent): Record<string, ParentScenario> => ({
  success: {
    prepare: (stage) => make(stage, BEGIN),
    expected: { code: 0, lines: linesOf(1), stderr: /succeeded/ },
  },
  failure: {
    prepare: (stage) => make(stage, `${BEGIN}; [ $rank = 1 ] && exit 7; ${WAIT}`),
    expected: { code: 7, lines: linesOf(1), stderr: /failed.*rank 1.*code 7/ },
  },
  restart: {
    prepare: (stage) =>
      make(stage, `${BEGIN}; [ $attempt = 2 ] && exit; [ $rank = 1 ] && exit 7; ${WAIT}`, {
        failurePolicy: { maxRestarts: 1 },
      }),
    expected: { code: 0, lines: linesOf(1, 2), stderr: /restart[^]*succeeded/i },
  },
  preemption: {
    prepare: async (stage) =>
      queued(stage, await make(stage, `${BEGIN}; [ $attempt$rank = 20 ] && exit 5; echo ready >&2; ${WAIT}`)),
    async disturb(stage) {
      await untilLogged(stage, `jobset.sigs.k8s.io/jobset-name=${PARENT}`, /ready/, RANKS);
      await preempt(stage);
    },
    expected: { code: 5, lines: linesOf(1, 2), stderr: /admitted[^]*preempted[^]*admitted[^]*failed.*rank 0.*code 5/ },
  },
});

export const JOB_SET_SCENARIOS = scenariosOf(jobSet);

export const TRAIN_JOB_SCENARIOS: Record<string, ParentScenario> = {
  ...scenariosOf(trainJob),
  success: {
    async prepare(stage) {
      await createRuntime(stage, {}, 'echo initializer; sleep 1');
      return trainJobOf(shellTrainer(BEGIN));
    },
    expected: { code: 0, lines: ['initializer', ...linesOf(1)], stdout: /^initializer\n/, stderr: /succeeded/ },
  },
  deadline: {
    async prepare(stage) {
      await createRuntime(stage);
      return trainJobOf(shellTrainer(`${BEGIN}; ${WAIT}`), { activeDeadlineSeconds: 30 });
    },
    expected: { code: 124, lines: linesOf(1), stderr: /deadline/i },
  },
};
