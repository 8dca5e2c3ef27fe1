import { text } from 'node:stream/consumers';
import { QUEUED, URGENT } from '../jobs.ts';
import { quotaOf } from '../queue.ts';
import type { Json } from '../resources.ts';
import type { Stage } from '../stage.ts';
import { sleep, until } from '../until.ts';

export const PARENT = 'train';

/** One run of a JobSet, a TrainJob or a RayJob. The real controller runs it, and a trace of that is replayed. */
export type ParentScenario = {
  /** Creates what the parent needs, and returns its manifest. */
  prepare(stage: Stage): Promise<Json>;
  /** What happens to it while it runs. */
  disturb?(stage: Stage): Promise<void>;
  /** What `run` must make of it. `lines` are the program's, in any order unless `stdout` says otherwise. */
  expected: { code: number; lines: string[]; stdout?: RegExp; stderr: RegExp };
};

const QUOTA = { cpu: '700m', memory: '4Gi' };

export const makeParentQueue = (stage: Stage): Promise<void> => stage.queue({ resourceGroups: quotaOf(QUOTA) });

/** Makes the stage's queue, and puts the parent in it. */
export async function queued(stage: Stage, manifest: Json): Promise<Json> {
  await makeParentQueue(stage);
  return { ...manifest, metadata: { ...manifest.metadata, labels: QUEUED } };
}

/** Takes the whole quota for a moment. */
export async function preempt(stage: Stage): Promise<void> {
  const container = { resources: { requests: { cpu: QUOTA.cpu } } };
  await stage.create('jobs', stage.job('true', { name: 'urgent', labels: URGENT, container }));
}

/** Waits until `count` pods have logged a match, and returns their names. */
export function untilLogged(stage: Stage, labelSelector: string, pattern: RegExp, count = 1): Promise<string[]> {
  // The read fails until the container has started.
  const logOf = (pod: string): Promise<string> =>
    stage.cluster.stream('GET', stage.path(`pods/${pod}/log`)).then(text, () => '');
  return until(async () => {
    await sleep(1);
    const pods: string[] = (await stage.list(`pods?labelSelector=${labelSelector}`)).map((pod) => pod.metadata.name);
    const logs = await Promise.all(pods.map(logOf));
    const matching = pods.filter((_, index) => pattern.test(logs[index] ?? ''));
    return matching.length >= count && matching;
  }, 500);
}
