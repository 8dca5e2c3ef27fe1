import { QUEUED, shellJob } from '../jobs.ts';
import type { Json } from '../resources.ts';
import type { ApiServer } from './api-server.ts';
import { timestamp } from './backend.ts';
import type { ContainerLog } from './container-log.ts';

export type SyntheticParts = {
  state: 'queued' | 'running' | 'succeeded' | 'failed';
  pods?: number;
  labels?: Record<string, string>;
};

/** Makes up a Job with its pods, `NAME-0` and so on, or its Workload. Call it again to move the Job to another state. */
export function putJob(server: ApiServer, name: string, { state, pods = 1, labels }: SyntheticParts): Json {
  const isQueued = state === 'queued';
  const uid = `uid-of-${name}`;
  const podLabels = {
    'batch.kubernetes.io/controller-uid': uid,
    'batch.kubernetes.io/job-name': name,
    'job-name': name,
  };
  const selector = { matchLabels: { 'batch.kubernetes.io/controller-uid': uid } };
  const spec = { selector, suspend: isQueued, completions: pods, parallelism: pods };
  const job = shellJob('work', { name, labels: { ...(isQueued && QUEUED), ...labels }, spec });
  job.metadata.uid = uid;
  job.spec.template.metadata = { labels: podLabels };
  const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name, uid, controller: true }];

  if (isQueued) {
    const message =
      "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor default, 100m more needed";
    server.put('localqueues', {
      metadata: { name: 'main' },
      spec: { clusterQueue: 'research' },
      status: { conditions: [condition('Active')] },
    });
    server.put('workloads', {
      metadata: { name: `job-${name}-00000`, labels: { 'kueue.x-k8s.io/job-uid': uid }, ownerReferences },
      spec: {
        queueName: 'main',
        active: true,
        priority: 0,
        podSets: [{ name: 'main', count: pods, template: job.spec.template }],
      },
      status: { conditions: [{ ...condition('QuotaReserved', 'Pending'), status: 'False', message }] },
    });
  }
  for (let index = 0; index < pods && !isQueued; index++) {
    const metadata = { name: `${name}-${index}`, labels: podLabels, ownerReferences };
    server.put('pods', {
      metadata,
      spec: { ...job.spec.template.spec, nodeName: 'node-1' },
      status: podStatus(metadata.name, state),
    });
  }
  return server.put('jobs', { ...job, status: jobStatus(state, pods) });
}

/** Fills a log with about that many bytes: lines of 100, whose timestamps differ and rise. Returns how many lines. */
export function fillLog(log: ContainerLog, bytes: number): number {
  const perBlock = Math.min(1000, Math.ceil(bytes / 100));
  const line = (index: number): string =>
    `0000-00-00T00:00:00.${String(index * 999_983).padStart(9, '0')}Z ${`step ${index} `.padEnd(99, '.')}\n`;
  const template = Buffer.from(Array.from({ length: perBlock }, (_, index) => line(index)).join(''));
  const blocks = Math.round(bytes / 100 / perBlock);
  const start = Date.now() - blocks * 1000;
  for (let second = 0; second < blocks; second++) {
    const block = Buffer.from(template);
    const stamp = Buffer.from(timestamp(start + second * 1000).slice(0, -1));
    for (let offset = 0; offset < block.length; offset += block.length / perBlock) block.set(stamp, offset);
    log.append(block);
  }
  return blocks * perBlock;
}

const condition = (type: string, reason = type): Json => ({
  type,
  status: 'True',
  reason,
  lastTransitionTime: timestamp(),
});

function jobStatus(state: SyntheticParts['state'], pods: number): Json {
  const startTime = timestamp();
  return {
    queued: { conditions: [condition('Suspended', 'JobSuspended')] },
    running: { startTime, active: pods, ready: pods },
    succeeded: {
      startTime,
      completionTime: startTime,
      succeeded: pods,
      conditions: [condition('Complete', 'CompletionsReached')],
    },
    failed: { startTime, failed: pods, conditions: [condition('Failed', 'BackoffLimitExceeded')] },
  }[state];
}

function podStatus(name: string, state: SyntheticParts['state']): Json {
  const [startedAt, containerID] = [timestamp(), `containerd://${name}`];
  const [phase, reason, exitCode] = state === 'failed' ? ['Failed', 'Error', 1] : ['Succeeded', 'Completed', 0];
  const isRunning = state === 'running';
  const containerState = isRunning
    ? { running: { startedAt } }
    : { terminated: { exitCode, reason, startedAt, finishedAt: startedAt, containerID } };
  return {
    phase: isRunning ? 'Running' : phase,
    startTime: startedAt,
    containerStatuses: [{ name: 'main', containerID, ready: isRunning, restartCount: 0, state: containerState }],
  };
}
