import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../cluster/cluster.ts';
import { rethrowExplained } from '../../cluster/errors.ts';
import { containersOf, hasEnded } from '../../objects/pod.ts';
import { uidOf, type Pod } from '../../objects/kubernetes.ts';
import type { PodTemplate } from '../../kinds/parent-kind.ts';
import { DEFAULT_CONTAINER } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import { excerpt } from '../../support/text.ts';
import type { RunningContainer } from '../container-choice.ts';
import type { RemoteSide } from './remote-shell.ts';

export const ON_A_CLAIM = 'Files on a claim (run --mount pvc/NAME:/PATH) outlive the pod, and cp takes pvc/NAME:PATH.';

/** The copy stays with this run of the container, since the next has other files. `name` reads like `job/train`. */
export function jobSide(cluster: Cluster, name: string, container: RunningContainer): RemoteSide {
  const { namespace } = container;
  return {
    container,
    async findAgain(signal) {
      const { items } = await cluster
        .list({ resource: 'pods', namespace, fieldSelector: `metadata.name=${container.pod}` }, signal)
        .catch(rethrowExplained({ verb: 'list', resource: 'pods', namespace }));
      const ending = endingOf(container, items[0]);
      if (!ending) return container;
      throw new UserError(`the copy did not finish: pod ${container.pod} ${ending}`, {
        nextStep: /exceeds|ephemeral|DiskPressure/.test(ending)
          ? 'Its disk was full. Use a larger volume.'
          : ON_A_CLAIM,
      });
    },
    display: (path) => `${name}:${tidy(path)}`,
    whenDenied: "The container's own user does the copying. Choose a path that it may use.",
    whenToolMissing: 'Pick another container with -c, or keep the files on a claim and copy pvc/NAME:PATH.',
  };
}

export const tidy = (path: string): string => path.replace(/(?<=^|\/)\.\/+/g, '');

function endingOf({ uid, container, restart }: RunningContainer, pod: Pod | undefined): string | undefined {
  if (!pod || uidOf(pod) !== uid) return 'was deleted';
  const { status } = containersOf(pod).find(({ name }) => name === container) ?? {};
  if (pod.status?.reason === 'Evicted') return `was evicted: ${excerpt(pod.status.message ?? '')}`;
  if (hasEnded(pod) || status?.state?.terminated) return pod.metadata?.deletionTimestamp ? 'was stopped' : 'has ended';
  return (status?.restartCount ?? 0) === restart && status?.state?.running ? undefined : 'has restarted its container';
}

export type PathOnClaim = { claim: string; path: string; isReadOnly: boolean };

/** Where a path lies, if that is on a claim. The groups of a parent such as a JobSet must agree on it. */
export function pathOnClaim(
  templates: readonly PodTemplate[],
  container: string | undefined,
  typed: string,
): PathOnClaim | undefined {
  const [first, ...others] = templates.map((template) => pathInPod(template, container, typed));
  return others.every((other) => isDeepStrictEqual(other, first)) ? first : undefined;
}

function pathInPod(
  { metadata, spec: pod }: PodTemplate,
  chosen: string | undefined,
  typed: string,
): PathOnClaim | undefined {
  const containerName = chosen ?? metadata?.annotations?.[DEFAULT_CONTAINER] ?? pod?.containers?.[0]?.name;
  const container = [...(pod?.containers ?? []), ...(pod?.initContainers ?? [])].find(
    ({ name }) => name === containerName,
  );
  // Only the image knows its own working directory.
  if (!typed.startsWith('/') && !container?.workingDir) return undefined;
  const path = posix.resolve('/', container?.workingDir ?? '', typed);
  const [innermost] = (container?.volumeMounts ?? [])
    .map((mount) => ({ mount, inside: posix.relative(posix.resolve('/', mount.mountPath ?? ''), path) }))
    .filter(({ inside }) => !/^\.\.(\/|$)/.test(inside))
    .sort((a, b) => a.inside.length - b.inside.length);
  if (!innermost || innermost.mount.subPathExpr) return undefined;
  const { mount, inside } = innermost;
  const volume = pod?.volumes?.find(({ name }) => name === mount.name)?.persistentVolumeClaim;
  if (!volume?.claimName) return undefined;
  // A trailing / or /. changes what a copy does.
  const ending = /(?:^|\/)\.\/*$/.test(typed) ? '/.' : typed.endsWith('/') ? '/' : '';
  const onClaim = posix.join('.', mount.subPath ?? '', inside);
  return {
    claim: volume.claimName,
    path: onClaim === '.' ? '' : onClaim + ending,
    isReadOnly: Boolean(mount.readOnly || volume.readOnly),
  };
}
