import { parseTime } from '../support/time.ts';
import type { ParentDetails } from './parent-details.ts';
import type { Resources } from './trim.ts';

// These types hold only the fields that `trim` keeps. `manifest.ts` has the whole objects.

/** A batch Job, or a parent such as a JobSet in the same terms. Only a parent has the three extra fields. */
export type Job = Resources['jobs'] & { kind?: string; apiVersion?: string; parent?: ParentDetails };
export type Pod = Resources['pods'];
export type KubeEvent = Resources['events'];
export type KubeObject = Pick<Job, 'metadata'>;
export type Container = NonNullable<NonNullable<Pod['spec']>['containers']>[number];
export type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];
export type Termination = NonNullable<NonNullable<ContainerStatus['state']>['terminated']>;

export type Condition = {
  type?: string;
  status?: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
};

type WithConditions = { status?: { conditions?: Condition[] } };

export const nameOf = (object: KubeObject): string => object.metadata?.name ?? '';
export const namespaceOf = (object: KubeObject): string => object.metadata?.namespace ?? '';
export const uidOf = (object: KubeObject): string => object.metadata?.uid ?? '';

export function condition(object: WithConditions | undefined, type: string): Condition | undefined {
  return object?.status?.conditions?.findLast((candidate) => candidate.type === type);
}

export function trueCondition(object: WithConditions | undefined, type: string): Condition | undefined {
  return object?.status?.conditions?.find((candidate) => candidate.type === type && candidate.status === 'True');
}

/** The uid of the Job that owns the object. */
export function owningJobUid(object: KubeObject): string | undefined {
  return object.metadata?.ownerReferences?.find(({ kind }) => kind === 'Job')?.uid;
}

/** Milliseconds of the epoch, or undefined for an absent or unreadable time. */
export function timeOf(text: string | null | undefined): number | undefined {
  const time = parseTime(text);
  return Number.isNaN(time) ? undefined : time;
}

export function byCreation(a: KubeObject, b: KubeObject): number {
  const order = (x: string, y: string): number => Number(x > y) - Number(x < y);
  return order(a.metadata?.creationTimestamp ?? '', b.metadata?.creationTimestamp ?? '') || order(nameOf(a), nameOf(b));
}
