import { condition, uidOf, type Condition } from '../objects/kubernetes.ts';
import type { Workload } from '../objects/kueue.ts';
import { counted } from '../support/text.ts';
import { parseFlavorReasons, rulesOutFlavor, type FlavorReason, type PodSetReasons } from './flavor-reasons.ts';
import { flavorText } from './flavor-text.ts';
import { clusterReason, type Reason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

const ASK_ADMINISTRATOR = "Use another --queue, or ask the cluster's administrator.";
const PREEMPTING = /\. Pending the preemption of (\d+) workload\(s\)$/;
/** Stands for the flavor of a reason that names none, such as a topology that is full. */
const UNNAMED_FLAVOR = '';

/** Messages that last until someone changes the Job or the queue. */
const LASTING: [pattern: RegExp, reason: Reason, nextStep: string][] = [
  [/LocalQueue .*(doesn't exist|missing)/, 'QueueNotFound', 'Pick one for --queue from: kubectl get localqueues'],
  [/ClusterQueue .*(doesn't exist|not found|missing)/, 'QueueMisconfigured', ASK_ADMINISTRATOR],
  [/doesn't match ClusterQueue selector/, 'QueueMisconfigured', ASK_ADMINISTRATOR],
  [/didn't satisfy LimitRange/, 'Inadmissible', 'Request what this allows: kubectl describe limitrange'],
  [/^resources? validation failed/, 'Inadmissible', 'Request no more than the limits.'],
  [/uses DRA resources but|does not support use of resource claims/, 'Inadmissible', ASK_ADMINISTRATOR],
  [/^\[?spec\.podSets\[(?!.*Internal error)/, 'Inadmissible', "Fix the pod's resource claims, or use another --queue."],
  [/slice topology \S+ is above|no requested topology level/, 'Inadmissible', "Fix the pod's topology annotations."],
];

/** The status of a Workload that has no quota, from its `QuotaReserved` condition. */
export function awaitingQuota(
  { reason = 'Pending', message = '' }: Condition,
  workload: Workload,
  possibleFlavors: readonly string[],
): JobStatus {
  const preempted = PREEMPTING.exec(message)?.[1];
  const podSets = parseFlavorReasons(message.replace(PREEMPTING, ''));
  const text = podSets.length > 0 ? podSetsText(podSets, workload) : message;
  const queued: JobStatus = { state: 'queued', reason: clusterReason(reason), message: text };
  if (preempted) return { ...queued, message: `${text}; preempting ${counted(Number(preempted), 'workload')}` };
  const [, lastingReason, nextStep] = LASTING.find(([pattern]) => pattern.test(message)) ?? [];
  if (lastingReason) return { state: 'stuck', reason: lastingReason, message: text, nextStep };
  if (/Queue .*is (inactive|stopped)/.test(message)) return { ...queued, reason: 'QueueStopped' };
  const share = smallestShare(workload);
  const cannotFit =
    podSets.some(({ reasons }) => canNeverFit(reasons, share, possibleFlavors)) ||
    // Newer versions have a reason for it, which serves where the message is in a form that is not known here.
    (reason === 'ExceedsMaxQuota' && share === 1 && podSets.every(({ reasons }) => reasons.every(isUnknown)));
  if (!cannotFit) return queued;
  return {
    state: 'stuck',
    reason: 'ExceedsMaxQuota',
    message: text,
    nextStep: 'No flavor of this queue can ever fit that request. Change it, or use another --queue.',
  };
}

/**
 * The flavors that Kueue has said could fit later. Its next try may resume after such a flavor, and then its message
 * names only the remaining ones.
 */
export function possibleFlavorsIn({ workload, events }: Snapshot): string[] {
  if (!workload) return [];
  // Kueue cuts an event's message at 1,024 bytes.
  const earlier = events.filter(
    ({ involvedObject, message }) => involvedObject?.uid === uidOf(workload) && !message?.endsWith(' ...'),
  );
  return [condition(workload, 'QuotaReserved'), ...earlier]
    .flatMap((source) => parseFlavorReasons(source?.message?.replace(PREEMPTING, '') ?? ''))
    .flatMap(({ reasons }) => flavorsLeft(reasons, smallestShare(workload)));
}

function canNeverFit(reasons: readonly FlavorReason[], share: number, possibleFlavors: readonly string[]): boolean {
  if (reasons.some(({ kind }) => kind === 'noQuota')) return true;
  const named = new Set(reasons.map(({ flavor }) => flavor));
  return flavorsLeft(reasons, share).length === 0 && possibleFlavors.every((flavor) => named.has(flavor));
}

/** One resource that can never fit rules out a flavor, however busy its other resources are. */
function flavorsLeft(reasons: readonly FlavorReason[], share: number): string[] {
  // With a single flavor, earlier pod sets cannot move elsewhere to make room.
  const isOnlyFlavor = share === 1 && reasons.every(({ flavor }) => flavor === reasons[0]?.flavor);
  const isFinal = (reason: FlavorReason): boolean =>
    reason.kind === 'noQuota' || rulesOutFlavor(reason, share) || (isOnlyFlavor && reason.kind === 'tooSmall');
  const ruledOut = new Set(reasons.filter(isFinal).map(({ flavor }) => flavor));
  return reasons.flatMap(({ flavor }) => (ruledOut.has(flavor) ? [] : (flavor ?? UNNAMED_FLAVOR)));
}

/** Under partial admission Kueue's message is about the full size, and a smaller one may yet fit. */
function smallestShare({ spec }: Workload): number {
  return Math.min(1, ...(spec?.podSets ?? []).map(({ count = 1, minCount = count }) => (count ? minCount / count : 1)));
}

function podSetsText(podSets: readonly PodSetReasons[], { spec, status }: Workload): string {
  const isOnlyPodSet = podSets.length === 1 && (spec?.podSets?.length ?? 1) === 1;
  if (isOnlyPodSet) return flavorText(podSets[0]?.reasons ?? [], status?.resourceRequests?.[0]?.resources);
  return podSets.map(({ podSet, reasons }) => `pod set ${podSet}: ${flavorText(reasons)}`).join('; ');
}

const isUnknown = ({ kind }: FlavorReason): boolean => kind === 'unknown';
