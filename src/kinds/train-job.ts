import { condition, trueCondition } from '../objects/kubernetes.ts';
import type { ContainerSpec } from '../objects/manifest.ts';
import { isRecord, listOf, number, record, text } from '../objects/shape.ts';
import { conditions } from '../objects/trim.ts';
import { UserError } from '../support/errors.ts';
import { jobSetChildren, roleInJobSet } from './job-set.ts';
import type { ParentKind, PodTemplate } from './parent-kind.ts';
import { fieldsOf, withoutEmpty } from './parent-fields.ts';

const OWN_CONTROLLER = 'trainer.kubeflow.org/trainjob-controller';
/** Trainer's name for the group that trains, and for its container. */
const NODE = 'node';
const PATCH_MANAGER = 'kubectl-kjob/run';
/** Kueue adds this patch to every new TrainJob, so one in a saved TrainJob would be a duplicate. */
const KUEUE_PATCH_MANAGER = 'kueue.x-k8s.io/manager';
const IN_RUNTIME = 'that is set in its runtime, and a TrainJob cannot change it';

const shape = record({
  spec: record({ managedBy: text, activeDeadlineSeconds: number, trainer: fieldsOf }),
  status: record({ conditions, jobsStatus: listOf(record({ ready: number })) }),
});

/** Kubeflow Trainer makes a JobSet of the same name from a runtime, and copies the JobSet's verdict. */
export const trainJobKind: ParentKind = {
  kind: 'TrainJob',
  apiVersion: 'trainer.kubeflow.org/v1alpha1',
  hasFixedContainers: true,

  summarize(object, name) {
    const trainJob = shape(object) ?? {};
    const { managedBy, activeDeadlineSeconds, trainer = {} } = trainJob.spec ?? {};
    const [failed, complete] = [trueCondition(trainJob, 'Failed'), trueCondition(trainJob, 'Complete')];
    return {
      ...jobSetChildren(name, failed?.message),
      verdict: failed ? { ...failed, type: 'Failed' } : complete && { ...complete, type: 'Complete' },
      suspension: condition(trainJob, 'Suspended'),
      groups: [NODE],
      podCount: number(trainer['numNodes']),
      readyJobs: trainJob.status?.jobsStatus?.reduce((sum, { ready = 0 }) => sum + ready, 0),
      template: { spec: { containers: [containerOf(trainer)] } },
      managedBy: managedBy === OWN_CONTROLLER ? undefined : managedBy,
      activeDeadlineSeconds,
    };
  },

  roleOf: roleInJobSet,

  // The pod template is in the runtime. This stands in for it with `spec.trainer`, and a runtime patch of kjob's own.
  mapPods(manifest, edit) {
    const trainer = fieldsOf(manifest.spec['trainer']);
    const patches = listOf(fieldsOf)(manifest.spec['runtimePatches']) ?? [];
    const own = templateInPatch(patches.find(({ manager }) => manager === PATCH_MANAGER));
    const container = { ...own.spec?.containers?.[0], ...containerOf(trainer) };
    const { metadata, spec } = edit({ ...own, spec: { ...own.spec, containers: [container] } }, NODE);
    const { containers: [edited] = [], ...pod } = spec ?? {};
    const { image, command, args, env, resources, volumeMounts } = edited ?? {};
    if (isTorchTune(container.command) && command?.includes('tune') && !isTorchTune(command)) throw torchTuneError();
    const containers = volumeMounts && [{ name: NODE, volumeMounts }];
    const patch = withoutEmpty({
      metadata: withoutEmpty({ ...metadata }),
      spec: withoutEmpty({ ...pod, containers }),
    });
    const runtimePatches = [
      ...patches.filter(({ manager }) => manager !== PATCH_MANAGER && manager !== KUEUE_PATCH_MANAGER),
      ...(patch ? [patchWith(patch)] : []),
    ];
    return {
      ...manifest,
      spec: {
        ...manifest.spec,
        trainer: withoutEmpty({ ...trainer, image, command, args, env, resourcesPerNode: resources }),
        runtimePatches: runtimePatches.length > 0 ? runtimePatches : undefined,
      },
    };
  },

  applySettings(manifest, { nodes, deadline }) {
    const spec = { ...manifest.spec };
    if (nodes !== undefined) spec['trainer'] = { ...fieldsOf(spec['trainer']), numNodes: nodes };
    if (deadline !== undefined) spec['activeDeadlineSeconds'] = deadline || undefined;
    return { ...manifest, spec };
  },

  refusedFlags: {
    'env-from': IN_RUNTIME,
    'image-pull-policy': IN_RUNTIME,
    'pod-priority': IN_RUNTIME,
    'grace-period': IN_RUNTIME,
    restricted: IN_RUNTIME,
    retries: IN_RUNTIME,
    ttl: IN_RUNTIME,
    'helper-image': 'it cannot add a container, so its own image unpacks --code',
  },
};

function containerOf({ image, command, args, env, resourcesPerNode }: Record<string, unknown>): ContainerSpec {
  return { name: NODE, image, command, args, env, resources: resourcesPerNode } as ContainerSpec;
}

const patchWith = (template: object): object => ({
  manager: PATCH_MANAGER,
  trainingRuntimeSpec: { template: { spec: { replicatedJobs: [{ name: NODE, template: { spec: { template } } }] } } },
});

function templateInPatch(patch: unknown): PodTemplate {
  const path = 'trainingRuntimeSpec.template.spec.replicatedJobs.0.template.spec.template'.split('.');
  const found = path.reduce((value, key): unknown => (Array.isArray(value) ? value[0] : fieldsOf(value)[key]), patch);
  return isRecord(found) ? found : {};
}

/** Trainer adds torchtune's arguments only to exactly this command. */
const isTorchTune = (command: unknown): boolean => JSON.stringify(command) === '["tune","run"]';

const torchTuneError = (): UserError =>
  new UserError('a TrainJob that runs "tune run" cannot take --code or a working directory', {
    nextStep: 'Send the files with --upload LOCAL:/PATH.',
  });
