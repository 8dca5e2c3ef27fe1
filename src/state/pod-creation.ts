import { lastSeen } from '../objects/event.ts';
import { effectiveParallelism, podsWantedBy } from '../objects/job.ts';
import { namespaceOf, timeOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { quantityValue } from '../objects/quantity.ts';
import type { Snapshot } from './snapshot.ts';
import type { PodWait } from './status.ts';

/** A webhook or policy may give any text as its reason, so a denial is recognized before anything else. */
const DENIAL = /^(admission webhook "[^"]*" denied|ValidatingAdmissionPolicy )/;
const QUOTA_EXCEEDED = /^exceeded quota: ([^,]+), requested: (\S+), used: \S+, limited: (\S+)/;
const QUOTA_BUSY = /^exceeded quota|^status unknown for quota|on resourcequotas /;
const SERVER_FAULT =
  /^(Internal error occurred|Timeout|Post "|etcdserver|rpc error|the server (is|was|has) )|not yet ready to handle|at this time because|too many requests|context deadline exceeded/i;
/** The Pod Security checks that `--restricted` cannot satisfy, since the pod asks for what they forbid. */
const EXPLICIT_VIOLATION =
  /privileged \(|host namespaces|hostPath|hostPort|volume types|non-default capabilities|must not (set|include)|forbidden \w+|procMount|seLinuxOptions|hostProcess/;

const NEXT_STEPS: [refusal: RegExp, nextStep: string][] = [
  [/serviceaccount "[^"]*" not found/, 'Create the ServiceAccount, or name another with --service-account.'],
  [/^no PriorityClass with name/, 'Pick one for --pod-priority from: kubectl get priorityclasses'],
  [/RuntimeClass "[^"]*" not found/, 'Pick a runtimeClassName from: kubectl get runtimeclasses'],
  [/^failed quota: .*must specify/, 'Set what the ResourceQuota asks for, with --request and --limit.'],
  [
    /usage per (Pod|Container) is|limit to request ratio/,
    "Keep --request and --limit within the namespace's LimitRange.",
  ],
  [/^insufficient quota to (match|consume)/, 'Use another --pod-priority, or ask for a ResourceQuota that covers it.'],
];

/** A pod that an admission controller rejects is never created, so the only sign is an event on the Job. */
export function podCreationFailure({ job, events, pods }: Snapshot, unfinishedPods: number): PodWait | undefined {
  const jobEvents = events.filter(({ involvedObject }) => involvedObject?.uid === uidOf(job));
  const event = jobEvents.findLast(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate');
  const hasAllPods = Math.max(unfinishedPods, job.status?.active ?? 0) >= podsWantedBy(job);
  if (event?.reason !== 'FailedCreate' || hasAllPods) return undefined;
  const newestPodAt = timeOf(pods.at(-1)?.pod.metadata?.creationTimestamp) ?? 0;
  if ((lastSeen(event) ?? Infinity) < newestPodAt) return undefined;
  // Each retry has a new pod name. Drop it, so that the message stays the same.
  const message = (event.message ?? '').replace(/^.*?Error creating: (pods? "[^"]*" is (forbidden|invalid): )?/i, '');
  if (DENIAL.test(message)) return refused(message, 'Change the pod to meet that policy, or ask its owner.');
  if (QUOTA_BUSY.test(message)) return quotaWait(message, job);
  if (message.includes('failed calling webhook')) {
    return {
      state: 'starting',
      reason: 'WebhookUnavailable',
      message: `waiting for an admission webhook: ${message.replace(/^Internal error occurred: /, '')}`,
      nextStep: "Kubernetes keeps trying. If it lasts, tell the cluster's administrator.",
    };
  }
  if (SERVER_FAULT.test(message)) {
    return { state: 'starting', reason: 'ServerUnavailable', message: `its pod cannot be created yet: ${message}` };
  }
  return refused(message, nextStepFor(message));
}

function refused(message: string, nextStep: string): PodWait {
  return { state: 'stuck', reason: 'FailedCreate', message: `its pod is refused: ${message}`, nextStep };
}

function nextStepFor(message: string): string {
  if (message.includes('PodSecurity')) {
    return EXPLICIT_VIOLATION.test(message) ? 'Remove what it names from the pod template.' : 'Try --restricted.';
  }
  return NEXT_STEPS.find(([refusal]) => refusal.test(message))?.[1] ?? 'Correct the pod template.';
}

/** A quota that is merely full frees up. One whose hard limit is below the request never does. */
function quotaWait(message: string, job: Job): PodWait {
  const [, quota, requested = '', limited = ''] = QUOTA_EXCEEDED.exec(message) ?? [];
  const limits = amountsIn(limited);
  // The ranks of a distributed run wait for each other, so all of them must fit at once.
  const pods = job.metadata?.annotations?.[MARK.nodes] ? effectiveParallelism(job) : 1;
  const excesses = [...amountsIn(requested)].flatMap(([resource, amount]) => {
    const limit = limits.get(resource) ?? '';
    // Three times 100m is above 0.3 in floating point.
    const fits = Number((pods * (quantityValue(amount) ?? 0)).toPrecision(15)) <= (quantityValue(limit) ?? Infinity);
    return fits ? [] : `${resource} ${pods > 1 ? `${pods} × ` : ''}${amount} is above the limit of ${limit}`;
  });
  if (excesses.length === 0) {
    return { state: 'starting', reason: 'ResourceQuotaFull', message: `waiting for room in the namespace: ${message}` };
  }
  return {
    state: 'stuck',
    reason: 'ExceedsResourceQuota',
    message: `it can never fit in the namespace's quota ${quota}: ${excesses.join(', ')}`,
    nextStep: `Request less, or have the quota raised: kubectl describe resourcequota ${quota} -n ${namespaceOf(job)}`,
  };
}

/** Reads `limits.cpu=2,requests.memory=4Gi`. */
const amountsIn = (list: string): Map<string, string> =>
  new Map([...list.matchAll(/([^=,]+)=([^,]+)/g)].map(([, resource = '', amount = '']) => [resource, amount]));
