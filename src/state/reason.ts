/** Why a Job is in its state: one CamelCase word, as in a Kubernetes condition. */
export type Reason = KnownReason | ClusterReason;

/** Every reason that kjob sets or tests for. To use a new one, add it here. */
type KnownReason =
  // Queued or suspended
  | 'Created'
  | 'Pending'
  | 'AdmissionChecks'
  | 'QueueStopped'
  | 'SchedulingGated'
  | 'Suspended'
  | 'Deactivated'
  | 'WorkloadUnreadable'
  | 'Evicted'
  | 'Preempted'
  // Starting
  | 'Started'
  | 'NoPodYet'
  | 'PodStarting'
  | 'Pulling'
  | 'Unschedulable'
  | 'ResourceQuotaFull'
  | 'WebhookUnavailable'
  | 'ServerUnavailable'
  | 'RuntimeBusy'
  | 'PodTerminating'
  | 'BackingOff'
  | 'Restarting'
  // Stuck
  | 'QueueNotFound'
  | 'QueueMisconfigured'
  | 'ExceedsMaxQuota'
  | 'Inadmissible'
  | 'NoWorkload'
  | 'FailedIndexNeverReady'
  | 'FailedCreate'
  | 'FailedMount'
  | 'ClaimNotFound'
  | 'StorageClassNotFound'
  | 'NodeNotFound'
  | 'ExceedsResourceQuota'
  | 'SidecarNotStarted'
  | 'EvictedRepeatedly'
  | 'ErrImagePull'
  | 'ErrImageNeverPull'
  | 'InvalidImageName'
  // Running
  | 'Running'
  | 'PodStuck'
  | 'SidecarStillRunning'
  | 'Finishing'
  // Ended
  /** Of a parent's attempt, after which all its Jobs start again. */
  | 'Restarted'
  | 'Complete'
  /** Under `--for=main-exit`: the program has ended, though the Job has not. */
  | 'MainExited'
  | 'Failed'
  | 'Error'
  | 'OOMKilled'
  | 'StartError'
  | 'ContainerCannotRun'
  | 'ContainerStatusUnknown'
  | 'RestartingAllContainers'
  | 'LivenessProbeFailed'
  | 'StartupProbeFailed'
  | 'PostStartHookError'
  | 'BackoffLimitExceeded'
  | 'Disrupted'
  | 'PodDeleted'
  | 'DeadlineExceeded'
  | 'MaximumExecutionTimeExceeded'
  | 'AdmissionCheck'
  | 'RequeuingLimitExceeded'
  | 'FailedToStart'
  | 'Deleted'
  /** The Job is gone, and its final state was never observed. */
  | 'Vanished';

/**
 * Any other reason from Kubernetes or Kueue. The brand is on a placeholder literal because TypeScript lets a branded
 * `string` be compared with any literal, a misspelled one included.
 */
type ClusterReason = '<from the cluster>' & { readonly brand: 'ClusterReason' };

/** Passes on a reason that was read from a cluster object. It may equal a known one. */
export const clusterReason = (reason: string): Reason => reason as Reason;
