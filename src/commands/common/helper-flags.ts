import { namesOf, type FlagTable } from '../../support/flags.ts';

const group = 'The helper Job for a claim';

// prettier-ignore
export const HELPER_FLAGS = {
  'helper-image': { kind: 'text', value: 'IMAGE', group, describe: 'Its image, instead of busybox' },
  queue: { kind: 'text', value: 'NAME', complete: namesOf('localqueues'), group, describe: "Kueue's LocalQueue for it; by default one only where every Job needs one" },
  'run-as-user': { kind: 'text', value: 'UID', group, describe: 'Its user; by default that of a pod that uses the claim, else root where allowed' },
  'fs-group': { kind: 'text', value: 'GID', group, describe: "Its fsGroup, which Kubernetes may give to all of the volume's files" },
} as const satisfies FlagTable;
