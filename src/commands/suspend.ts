import { JOBS_TO_CHANGE, defineCommand } from './command.ts';
import { suspendOrResume } from './common/change-jobs.ts';
import { JSON_FLAG, SELECTOR_FLAG } from './common/flags.ts';
import { KIND_FLAG } from './common/kinds.ts';

export default defineCommand({
  about: [
    'Stop the pods of Jobs, and hold them until they are resumed',
    'Under Kueue this deactivates the Workload, which frees its quota. On resume the pods start from the beginning, so unsaved work is lost.',
  ],
  usage: ['suspend NAME... [flags]', 'suspend -l SELECTOR [flags]'],
  examples: [['Suspend a Job', 'kubectl kjob suspend train']],
  flags: { ...SELECTOR_FLAG, ...KIND_FLAG, ...JSON_FLAG },
  positionals: JOBS_TO_CHANGE,
  run: (invocation, app) => suspendOrResume(invocation, app, true),
});
