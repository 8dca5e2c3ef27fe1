/** Whether a kind can be read. `unknown`: not read yet, or failing for now. `absent`: the cluster has no such API. */
export type Access = 'readable' | 'forbidden' | 'absent' | 'unknown';

/** `deleted`: a watch showed its last state. `vanished`: it was missing from a list, and nobody saw how it ended. */
export type Presence = 'present' | 'deleted' | 'vanished';
