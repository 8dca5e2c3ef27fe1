import { nameOf } from '../../objects/kubernetes.ts';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { CODE_CONTAINER, MARK } from '../../objects/marks.ts';
import { addedContainerFields, HELPER_IMAGE } from '../added-container.ts';
import { codeChunks, isCodeChunk, type Code } from '../code.ts';
import { allContainers, type DraftPod, type Edit } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';
import { applyOverrides } from './overrides.ts';
import { escapeExpansion } from './variables.ts';
import { addMount } from './volumes.ts';

const DEFAULT_FOLDER = '/workspace';
const CODE_VOLUME = 'kjob-code';
export const ARCHIVE_VOLUME = 'kjob-code-archive';

/** Its argument is the archive's checksum. With -m the files get today's date: a zip, such as a wheel, cannot hold 1970. */
export const unpackScript = (
  folder: string,
): string => `cd /${ARCHIVE_VOLUME} && sum=$(cat part-* | sha256sum) || exit 126
[ "\${sum%% *}" = "$1" ] || { echo "the archive does not match its checksum"; exit 126; }
umask 0
cat part-* | tar -xzmof - -C ${folder} || exit 126`;

/** Where the code goes. A copy of a Job that had `--code` keeps its folder. */
export function codeFolder({ container }: Edit, { workdir }: JobSettings): string {
  return workdir ?? container.volumeMounts?.find(({ name }) => name === CODE_VOLUME)?.mountPath ?? DEFAULT_FOLDER;
}

/** Removes all that an earlier `--code` added. Returns the image that unpacked it. */
function removeCode(edit: Edit): string | undefined {
  const { pod } = edit;
  const image = pod.initContainers?.find(isUnpacker)?.image;
  const { initContainers, volumes } = withoutUnpacking(pod);
  Object.assign(pod, { initContainers, volumes: volumes?.filter(({ name }) => name !== CODE_VOLUME) });
  for (const container of allContainers(pod)) {
    container.volumeMounts = container.volumeMounts?.filter(({ name }) => name !== CODE_VOLUME);
  }
  edit.owned = edit.owned.filter((object) => !isCodeChunk(object));
  return image;
}

/** Adds the archive, an empty volume at `mountPath`, and the init container that unpacks one into the other. */
export function addCode(edit: Edit, code: Code, mountPath: string): void {
  const { job, pod } = edit;
  const image = removeCode(edit) ?? HELPER_IMAGE;
  const chunks = codeChunks(code, job);
  edit.owned.push(...chunks);
  addMount(edit, { name: CODE_VOLUME, emptyDir: {} }, { mountPath });
  const sources = chunks.map((chunk) => ({ configMap: { name: nameOf(chunk) } }));
  pod.volumes?.push({ name: ARCHIVE_VOLUME, projected: { sources } });
  (pod.initContainers ??= []).unshift({
    name: CODE_CONTAINER,
    image,
    command: ['sh', '-c', unpackScript(`/${CODE_VOLUME}`), CODE_CONTAINER, code.checksum].map(escapeExpansion),
    volumeMounts: [ARCHIVE_VOLUME, CODE_VOLUME].map((name) => ({ name, mountPath: `/${name}` })),
    terminationMessagePolicy: 'FallbackToLogsOnError',
  });
  job.metadata.annotations = { ...job.metadata.annotations, [MARK.code]: JSON.stringify(code.mark) };
}

/** Fits the init container to the pod as the other flags leave it. That includes the one in a copy of an earlier Job. */
export function editCodeContainer({ job, pod, assignsUserIds }: Edit, { overrides, helperImage }: JobSettings): void {
  const unpacker = pod.initContainers?.find(isUnpacker);
  if (!unpacker) return;
  // --overrides is applied last, and may add the resources or the user that matter here.
  const finalPod = withoutUnpacking((overrides ? applyOverrides(job, overrides) : job).spec.template.spec);
  const container = allContainers(finalPod).find(({ volumeMounts }) =>
    volumeMounts?.some(({ name }) => name === CODE_VOLUME),
  );
  if (container) Object.assign(unpacker, addedContainerFields('init', { pod: finalPod, container }, assignsUserIds));
  if (helperImage) unpacker.image = helperImage;
}

/** The pod without the parts that depend on the bytes of the archive. */
export function withoutUnpacking(pod: DraftPod): DraftPod {
  return {
    ...pod,
    initContainers: pod.initContainers?.filter((container) => !isUnpacker(container)),
    volumes: pod.volumes?.filter(({ name }) => name !== ARCHIVE_VOLUME),
  };
}

const isUnpacker = ({ name }: ContainerSpec): boolean => name === CODE_CONTAINER;
