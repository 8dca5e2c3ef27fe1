import { MARK, RESULT_SIDECAR, type ResultMark } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import type { Served } from '../added-container.ts';
import { allContainers, type DraftPod, type Edit } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';
import { applyOverrides } from './overrides.ts';
import { resultSharing } from './result-sharing.ts';
import { addSidecar } from './result-sidecar.ts';
import { checkMountable, pathOf } from './volumes.ts';

export function editResult(edit: Edit, { result, overrides, helperImage }: JobSettings): void {
  if (!result) return;
  const { job, pod, container } = edit;
  const { path, via } = result;
  if (job.metadata.annotations?.[MARK.result]) removeResult(pod);
  checkMountable(edit, path);
  if (container.volumeMounts?.some((mount) => pathOf(mount) === path)) {
    throw new UserError(`--result "${path}" is where a volume is mounted`, {
      nextStep: 'Give the path of a new file.',
    });
  }
  // --overrides is applied last, and may add the volume, the resources or the user that matter here.
  const final = overrides ? applyOverrides(job, overrides) : job;
  const { completions, parallelism } = final.spec;
  const finalPod = withoutResult(final.spec.template.spec);
  const finalContainer = allContainers(finalPod).find(({ name }) => name === container.name);
  const served: Served = { pod: finalPod, container: finalContainer ?? container };
  const request = { path, via, served, hasSiblings: edit.isOneOfMany || (completions ?? parallelism ?? 1) > 1 };
  const sharing = resultSharing(request);
  if (sharing) addSidecar(edit, request, sharing, helperImage);
  // FallbackToLogsOnError would make a failed container's last log lines look like its result.
  else Object.assign(container, { terminationMessagePath: path, terminationMessagePolicy: 'File' });
  const messageFrom = via === 'message' && sharing ? RESULT_SIDECAR : (container.name ?? '');
  const mark: ResultMark = { version: 1, via, path, container: messageFrom };
  job.metadata.annotations = { ...job.metadata.annotations, [MARK.result]: JSON.stringify(mark) };
}

/** The pod as if it had never had `--result`. */
export function withoutResult(pod: DraftPod): DraftPod {
  const copy = {
    ...pod,
    initContainers: pod.initContainers?.map((one) => ({ ...one })),
    containers: pod.containers.map((one) => ({ ...one })),
  };
  removeResult(copy);
  return copy;
}

function removeResult(pod: DraftPod): void {
  const isOther = ({ name }: { name?: string }): boolean => name !== RESULT_SIDECAR;
  pod.volumes = pod.volumes?.filter(isOther);
  pod.initContainers = pod.initContainers?.filter(isOther);
  for (const container of allContainers(pod)) {
    container.volumeMounts = container.volumeMounts?.filter(isOther);
    container.terminationMessagePath = container.terminationMessagePolicy = undefined;
  }
}
