import { condition, nameOf, namespaceOf, timeOf, type Pod } from '../objects/kubernetes.ts';
import { listed } from '../support/text.ts';
import type { PodContext } from './pod-context.ts';
import type { PodWait } from './status.ts';

/** A scheduler normally binds a pod, or says why it cannot, within a second. */
const SCHEDULER_SILENCE_MS = 30_000;
const MISSING_OBJECT =
  /\b(persistentvolume(claim)?|storageclass|resourceclaim(template)?)[\w.]* "[^"]+" (not found|is being deleted|bound to non-existent \w+ "[^"]+")|could not find ResourceClaim "[^"]+"|device class \S+ does not exist|\S+ \S+ was not created for pod \S+/;
const CREATE_IT = 'Create it, or correct its name.';

/** Why the pod has no node, or undefined if it has one or nothing is known. */
export function schedulingWait(pod: Pod, context: PodContext, now: number): PodWait | undefined {
  const gates = (pod.spec?.schedulingGates ?? []).map(({ name }) => name).join(', ');
  if (gates) return { state: 'queued', reason: 'SchedulingGated', message: `behind the scheduling gate ${gates}` };
  const scheduled = condition(pod, 'PodScheduled');
  if (scheduled?.status === 'True' || pod.spec?.nodeName) return undefined;
  if (scheduled?.status !== 'False' || scheduled.reason === 'SchedulingGated') {
    return claimCreationWait(context, 'FailedResourceClaimCreation') ?? silentSchedulerWait(pod, context, now);
  }
  // Drop the scheduler's explanation of why it preempts nothing, which rarely helps.
  const message = (scheduled.message ?? '').replace(/\.? (no new claims to deallocate, )?preemption: .*/s, '');
  const missing = MISSING_OBJECT.exec(message)?.[0];
  if (missing) return { state: 'stuck', reason: 'ClaimNotFound', message: missing, nextStep: CREATE_IT };
  const wait: PodWait = {
    state: 'starting',
    reason: 'Unschedulable',
    message: `waiting for a node${message && `: ${message}`}`,
  };
  if (message.includes('waiting for ephemeral volume')) return claimCreationWait(context, 'FailedBinding') ?? wait;
  if (!message.includes('unbound immediate PersistentVolumeClaims')) return wait;
  return { ...(unboundClaimWait(pod, context) ?? wait), details: { hasUnboundClaims: true } };
}

/** A controller makes a pod's claims from their templates, and reports a failure in an event on the pod. */
function claimCreationWait({ events }: PodContext, eventReason: string): PodWait | undefined {
  const message = events.findLast(({ reason }) => reason === eventReason)?.message;
  if (message === undefined) return undefined;
  const missing = MISSING_OBJECT.exec(message)?.[0];
  if (missing) return { state: 'stuck', reason: 'ClaimNotFound', message: missing, nextStep: CREATE_IT };
  return { state: 'starting', reason: 'Unschedulable', message: `waiting for a claim to be created: ${message}` };
}

/** The scheduler says only that some claim is unbound. The cause is in that claim's events. */
function unboundClaimWait(pod: Pod, { job, claimEvents }: PodContext): PodWait | undefined {
  const waits = (job.spec?.template?.spec?.volumes ?? []).flatMap((volume): PodWait[] => {
    const claim = volume.ephemeral ? `${nameOf(pod)}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
    const event = claimEvents.findLast(({ involvedObject }) => involvedObject?.name === claim);
    if (claim === undefined || !event?.message || event.reason === 'ProvisioningSucceeded') return [];
    const message = `PersistentVolumeClaim ${claim} has no volume: ${event.message}`;
    if (!MISSING_OBJECT.test(event.message) && !event.message.includes('no storage class is set')) {
      return [{ state: 'starting', reason: 'Unschedulable', message }];
    }
    const nextStep = 'Create the claim again with a storageClassName from: kubectl get storageclasses';
    return [{ state: 'stuck', reason: 'StorageClassNotFound', message, nextStep }];
  });
  return waits.find(({ state }) => state === 'stuck') ?? waits[0];
}

/** The scheduler sets a pod aside, with no condition and no event, for as long as one of its ResourceClaims is missing. */
function silentSchedulerWait(pod: Pod, { job }: PodContext, now: number): PodWait | undefined {
  const { schedulerName = 'default-scheduler' } = pod.spec ?? {};
  const claims = (job.spec?.template?.spec?.resourceClaims ?? []).flatMap((claim) => claim.resourceClaimName ?? []);
  if (schedulerName === 'default-scheduler' && claims.length === 0) return undefined;
  const dueAt = (timeOf(pod.metadata?.creationTimestamp) ?? 0) + SCHEDULER_SILENCE_MS;
  if (now < dueAt) return { state: 'starting', reason: 'PodStarting', message: '', recheckAt: dueAt };
  if (schedulerName !== 'default-scheduler') {
    const message = `waiting for the scheduler ${schedulerName}, which has said nothing about its pod`;
    return { state: 'starting', reason: 'Unschedulable', message, nextStep: 'Check that this cluster runs it.' };
  }
  return {
    state: 'stuck',
    reason: 'ClaimNotFound',
    message: `the scheduler skips its pod, as it does when a ResourceClaim is missing; the pod needs ${listed(claims)}`,
    nextStep: `Create what is not in: kubectl get resourceclaims -n ${namespaceOf(job)}`,
  };
}
