import type { CoreV1Event, V1Container, V1ContainerStatus, V1Job, V1ObjectMeta, V1Pod } from '@kubernetes/client-node';

/** A type as plain JSON carries it: times are strings, and no field is sure to be there. */
export type Json<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Json<Item>[]
    : T extends object
      ? string extends keyof T
        ? T
        : { [Key in keyof T]?: Json<T[Key]> }
      : T;

export type Metadata = Json<V1ObjectMeta>;
export type KubeObject = { apiVersion?: string; kind?: string; metadata?: Metadata };
export type Job = Json<V1Job>;
export type Pod = Json<V1Pod>;
export type PodSpec = NonNullable<Pod['spec']>;
export type Container = Json<V1Container>;
export type ContainerStatus = Json<V1ContainerStatus>;
export type Termination = NonNullable<NonNullable<ContainerStatus['state']>['terminated']>;
export type KubeEvent = Json<CoreV1Event>;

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
  const time = Date.parse(text ?? '');
  return Number.isNaN(time) ? undefined : time;
}

export function byCreation(a: KubeObject, b: KubeObject): number {
  const order = (x: string, y: string): number => Number(x > y) - Number(x < y);
  return order(a.metadata?.creationTimestamp ?? '', b.metadata?.creationTimestamp ?? '') || order(nameOf(a), nameOf(b));
}
