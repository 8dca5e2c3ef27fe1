// A gate holds a pod's script until the test opens it. It is a pod annotation, read through a downward API volume.
import { text } from 'node:stream/consumers';
import type { Json } from './resources.ts';
import type { NamespaceAdmin } from './cluster.ts';
import { until } from './until.ts';

export const GATES_PATH = '/gates';
export const GATES_VOLUME = {
  downwardAPI: { items: [{ path: 'open', fieldRef: { fieldPath: 'metadata.annotations' } }] },
};

/** A shell condition. */
export const isGateOpen = (name: string): string => `grep -qs '^gate-${name}=' ${GATES_PATH}/open`;

/** A shell command that waits for `openGate`. */
export const gate = (name = 'go'): string => `until ${isGateOpen(name)}; do sleep 0.2; done`;

/** Opens a gate in every pod of the Job, once it has one. */
export async function openGate(stage: NamespaceAdmin, { name = 'go', job = 'job' } = {}): Promise<void> {
  const patch = { metadata: { annotations: { [`gate-${name}`]: 'open' } } };
  for (const { metadata } of await podsOf(stage, job)) await stage.patch(`pods/${metadata.name}`, patch);
}

/** What the node has of the log of the only pod of Job `job`. */
export async function nodeLog(stage: NamespaceAdmin, query = ''): Promise<string> {
  const [{ metadata }] = await podsOf(stage, 'job');
  return text(await stage.cluster.stream('GET', stage.path(`pods/${metadata.name}/log?${query}`)));
}

/** Waits until the last lines of that log match. */
export async function nodeLogged(stage: NamespaceAdmin, pattern: RegExp, tailLines = 1): Promise<void> {
  // The read fails until the container has started.
  await until(async () => pattern.test(await nodeLog(stage, `tailLines=${tailLines}`).catch(() => '')));
}

function podsOf(stage: NamespaceAdmin, job: string): Promise<Json[]> {
  return until(async () => {
    const pods = await stage.list(`pods?labelSelector=job-name=${job}`);
    return pods.length > 0 && pods;
  });
}
