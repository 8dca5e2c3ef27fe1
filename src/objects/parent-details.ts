/** An object in the same namespace, as an owner reference names it. */
export type OwnerName = { kind: string; name: string };

/** Where a parent's pods only relay a log that is kept elsewhere. */
export type LogRelay = {
  /** Each pod prints the log from its start, after a line that holds this. */
  startsAfter: string;
  /** After a line that holds this, it prints the log's last lines a second time. */
  quotesAfter: string;
  /** They belong to a Job. Its other pods may have a container of the same name. */
  isInJob?: true;
  /** A pod may end before this. */
  programEndedAt?: string;
};

/** What a parent, such as a JobSet, has that no batch Job has. Its kind reads this from the whole object. */
export type ParentDetails = {
  /** The direct owners of its Jobs, and of its pods that have no Job. */
  owners: OwnerName[];
  /** Label selectors, which may match other objects too. */
  jobSelector: string;
  podSelectors: string[];
  /** The groups in which `exec` looks for a pod, in order. By default it takes any pod that has the main container. */
  groups?: string[];
  /** The name of the pod that `exec` takes, where that pod has no Job. */
  mainPod?: string;
  /** How often it has started again after a failure, where its own status says so. */
  restarts?: number;
  /** Where the parent knows better than its pods whether the program runs. A pod that is stuck still shows. */
  progress?: { state: 'starting' | 'running'; message: string };
  /** The Job that its verdict blames. By default, the first that failed. */
  failedJob?: string;
  /** Where no container's exit code is the program's: the one that the parent reports, or null for none. */
  exitCode?: number | null;
  /** The only container that prints the program's log. By default they all do. */
  logContainer?: string;
  /** Why the program's log is in no pod. */
  whyNoLog?: string;
  logRelay?: LogRelay;
  /** Why it must not be suspended. */
  whyNoSuspend?: string;
};
