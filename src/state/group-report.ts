import type { JobReport } from './report.ts';

/** What `status -o json` prints for a workload of several Jobs, such as a sweep. */
export type GroupReport = Pick<JobReport, 'name' | 'namespace' | 'state' | 'message' | 'exitCode'> & {
  /** How many Jobs it should have. Some may not be submitted yet, or deleted. */
  size: number;
  items: JobReport[];
};
