import type { V1Container, V1Job, V1ObjectMeta, V1PodSpec } from '@kubernetes/client-node';

/** A type as plain JSON carries it: times are strings, and any field may be absent. */
export type Json<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Json<Item>[]
    : T extends object
      ? string extends keyof T
        ? T
        : { [Key in keyof T]?: Json<T[Key]> }
      : T;

/** Exists in types only, so that an object from `trim` is not accepted where all fields are needed. */
type Untrimmed = { isTrimmed?: never };

/** Whole objects, as a file has them or as they are sent to the server. `kubernetes.ts` has the trimmed ones. */
export type Manifest = Untrimmed & { apiVersion?: string; kind?: string; metadata?: ObjectMeta };
export type JobManifest = Untrimmed & Json<V1Job>;
export type ObjectMeta = Json<V1ObjectMeta>;
export type PodSpec = Json<V1PodSpec>;
export type ContainerSpec = Json<V1Container>;
