/** With this annotation, Kueue may admit a Job with fewer pods, and lowers its parallelism. */
export const MIN_PARALLELISM = 'kueue.x-k8s.io/job-min-parallelism';
/** With this one too, it lowers the completions along with it. */
export const COMPLETIONS_EQUAL_PARALLELISM = 'kueue.x-k8s.io/job-completions-equal-parallelism';
export const PARTIAL_ADMISSION = [MIN_PARALLELISM, COMPLETIONS_EQUAL_PARALLELISM];
