/**
 * Whether a resource can be read. `unknown`: not read yet, or failing for now. `absent`: the cluster has no such API.
 */
export type Access = 'readable' | 'forbidden' | 'absent' | 'unknown';

/**
 * `deleted`: a watch delivered its final state. `vanished`: it was missing from a list, so its final state is unknown.
 */
export type Presence = 'present' | 'deleted' | 'vanished';
