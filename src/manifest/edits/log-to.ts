import { posix } from 'node:path';
import { claimFolderText, withoutLogWrapper, WRAPPER_NAME, WRAPPER_SHELL } from '../../objects/claim-log.ts';
import { logToMarkOf, pointOf } from '../../objects/job.ts';
import { nameOf } from '../../objects/kubernetes.ts';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { MARK, type LogToMark } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import { allContainers, type Draft, type DraftJob, type DraftPod, type Edit, type Volume } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';
import { mapContainers } from '../sweep.ts';
import { targetContainer } from './container.ts';
import { LOG_TO_SCRIPT, POD_FIELDS } from './log-to-script.ts';
import { escapeExpansion } from './variables.ts';

const CLAIM_VOLUME = 'kjob-log-claim';
const PIPES_VOLUME = 'kjob-log-pipes';
const CLAIM_FOLDER = `/${CLAIM_VOLUME}`;
const PIPES_FOLDER = `/${PIPES_VOLUME}`;

/** Marks the Job, and unwraps a copy of an earlier one, so that the other edits see the program's own command. */
export function editLogTo({ job, pod, container }: Edit, { logTo }: JobSettings): void {
  if (logToMarkOf(job)) removeWrapper(pod);
  if (!logTo) return;
  const mark: LogToMark = { version: 1, ...logTo, container: container.name ?? '' };
  job.metadata.annotations = { ...job.metadata.annotations, [MARK.logTo]: JSON.stringify(mark) };
}

/** Runs a marked Job's program under the wrapper. Call it last: it needs the Job's final name and command. */
export function withLogWrapper(draft: Draft, notices: Set<string>): Draft {
  const mark = logToMarkOf(draft.job);
  if (!mark) return draft;
  const target = targetContainer(draft.job, mark.container);
  checkWrappable(target, notices);
  const { volumes = [] } = draft.job.spec.template.spec;
  const claim = claimVolume(volumes, mark.claim);
  const wrapped: ContainerSpec = {
    ...target,
    command: [...wrapperCommand(draft.job, mark).map(escapeExpansion), ...(target.command ?? [])],
    env: [
      ...(target.env ?? []),
      ...Object.entries(POD_FIELDS).map(([name, fieldPath]) => ({ name, valueFrom: { fieldRef: { fieldPath } } })),
    ],
    volumeMounts: [
      ...(target.volumeMounts ?? []),
      { name: claim.name, mountPath: CLAIM_FOLDER },
      { name: PIPES_VOLUME, mountPath: PIPES_FOLDER },
    ],
  };
  const job = mapContainers(draft.job, (container) => (container === target ? wrapped : container));
  const pipes = { name: PIPES_VOLUME, emptyDir: { medium: 'Memory' } };
  job.spec.template.spec.volumes = [...new Set([...volumes, claim, pipes])];
  return { ...draft, job };
}

function wrapperCommand(job: DraftJob, mark: LogToMark): string[] {
  const folder = posix.join(CLAIM_FOLDER, mark.dir, nameOf(job));
  const { parallelism = 1, completions = Infinity } = job.spec;
  const fields = {
    container: mark.container,
    sweep: job.metadata.labels?.[MARK.sweep],
    point: pointOf(job)?.index,
    parallel: Math.min(parallelism, completions) > 1 || undefined,
  };
  const args = [folder, PIPES_FOLDER, JSON.stringify(fields).slice(1, -1), claimFolderText(mark)];
  return [WRAPPER_SHELL, '-c', LOG_TO_SCRIPT, WRAPPER_NAME, ...args, '--'];
}

function checkWrappable({ name, command, tty, env = [] }: ContainerSpec, notices: Set<string>): void {
  if (!command?.length) {
    throw new UserError(`--log-to needs the whole command, and container ${name} runs its image's own entrypoint`, {
      nextStep: 'Give the program and its arguments after --, or as `command` in the manifest.',
    });
  }
  if (tty) {
    throw new UserError(`--log-to cannot copy the output of container ${name}, which has a terminal`, {
      nextStep: 'Leave out the terminal, or keep the log with --log-dir.',
    });
  }
  const dropped = env.map((variable) => variable.name ?? '').filter((each) => !/^[A-Za-z_]\w*$/.test(each));
  if (dropped.length > 0) {
    notices.add(
      `warning: --log-to runs the program from sh, which in Debian and Ubuntu drops ${listed(dropped)} from its environment`,
    );
  }
}

/** A pod that lists one PVC in two volumes can hang while they attach. */
function claimVolume(volumes: readonly Volume[], claimName: string): Volume {
  const existing = volumes.find(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === claimName);
  if (!existing?.persistentVolumeClaim?.readOnly) {
    return existing ?? { name: CLAIM_VOLUME, persistentVolumeClaim: { claimName } };
  }
  throw new UserError(`--log-to cannot write to pvc/${claimName}, since the volume "${existing.name}" is read-only`, {
    nextStep: 'Move readOnly from the volume to its mounts, or choose another claim.',
  });
}

function removeWrapper(pod: DraftPod): void {
  pod.volumes = pod.volumes?.filter(({ name }) => name !== CLAIM_VOLUME && name !== PIPES_VOLUME);
  for (const container of allContainers(pod)) {
    container.command = withoutLogWrapper(container.command);
    container.env = container.env?.filter(({ name = '' }) => !Object.hasOwn(POD_FIELDS, name));
    container.volumeMounts = container.volumeMounts?.filter(
      ({ mountPath }) => mountPath !== CLAIM_FOLDER && mountPath !== PIPES_FOLDER,
    );
  }
}
