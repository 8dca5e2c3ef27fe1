import { jobRefOf, type Cluster } from '../cluster/cluster.ts';
import { typedNameOf, podSelectorsOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { ignoreError } from '../support/debug.ts';
import { listed } from '../support/text.ts';

const FIRST_POLL_MS = 150;
const MAX_POLL_MS = 2000;
/** Most deletions are over sooner, and need no explanation. */
const FIRST_NOTICE_MS = 1000;
const NOTICE_INTERVAL_MS = 10_000;
/** The garbage collector removes it once the Job's pods and Workload are gone. */
const FOREGROUND_FINALIZER = 'foregroundDeletion';

/** With `foreground`, the Job stays until its pods are gone. */
export function deleteJob(
  cluster: Cluster,
  job: Job,
  signal: AbortSignal,
  { foreground = false, dryRun = false } = {},
): Promise<void> {
  return cluster.delete(jobRefOf(job).resource, job, signal, { foreground, dryRun });
}

/** If it takes a while, `onNotice` gets what holds the Job, and again whenever that changes. */
export async function waitUntilDeleted(
  cluster: Cluster,
  job: Job,
  signal: AbortSignal,
  onNotice: (message: string) => void,
): Promise<void> {
  const { clock } = cluster;
  let noticeAt = clock.now() + FIRST_NOTICE_MS;
  let lastNotice: string | undefined;
  for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(MAX_POLL_MS, pauseMs * 1.5)) {
    const current = await cluster.get<Manifest>(jobRefOf(job), signal);
    if (!current || uidOf(current) !== uidOf(job)) return;
    if (clock.now() >= noticeAt) {
      const notice = deletionNotice(current, await listPods(cluster, job, signal));
      signal.throwIfAborted();
      if (notice !== lastNotice) onNotice(notice);
      lastNotice = notice;
      noticeAt = clock.now() + NOTICE_INTERVAL_MS;
    }
    await clock.sleep(pauseMs, signal);
  }
}

/** Only their names and finalizers. Empty where they cannot be listed. */
async function listPods(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Manifest[]> {
  const convert = (raw: unknown): Manifest => {
    const { name, finalizers } = (raw as Manifest).metadata ?? {};
    return { metadata: { name, finalizers } };
  };
  const lists = podSelectorsOf(job).map((labelSelector) =>
    cluster.listAs(convert, { resource: 'pods', namespace: namespaceOf(job), labelSelector }, signal, 'never'),
  );
  const pods = await Promise.all(lists).catch(ignoreError('list pods', signal));
  return pods?.flatMap(({ items }) => items) ?? [];
}

function deletionNotice(job: Manifest, pods: readonly Manifest[]): string {
  const finalizers = job.metadata?.finalizers ?? [];
  const podText = (pod: Manifest): string => {
    const own = pod.metadata?.finalizers ?? [];
    return `pod/${nameOf(pod)}${own.length > 0 ? ` (finalizer ${own.join(', ')})` : ''}`;
  };
  const holders = [
    ...finalizers.filter((name) => name !== FOREGROUND_FINALIZER).map((name) => `the finalizer ${name}`),
    ...(finalizers.includes(FOREGROUND_FINALIZER) ? pods.map(podText) : []),
  ];
  const holder = listed(holders, 4) || `the finalizer ${FOREGROUND_FINALIZER}, until all that it owns is gone`;
  return `waiting for ${typedNameOf(job)} to be deleted: it is held by ${holder}`;
}
