import { JOBS_TO_CHANGE, defineCommand } from './command.ts';
import { suspendOrResume } from './common/change-jobs.ts';
import { JSON_FLAG, SELECTOR_FLAG } from './common/flags.ts';
import { KIND_FLAG } from './common/kinds.ts';

export default defineCommand({
  about: ['Resume suspended Jobs', 'Under Kueue this activates the Workload, and the Job waits in its queue again.'],
  usage: ['resume NAME... [flags]', 'resume -l SELECTOR [flags]'],
  examples: [['Resume a Job', 'kubectl kjob resume train']],
  flags: { ...SELECTOR_FLAG, ...KIND_FLAG, ...JSON_FLAG },
  positionals: JOBS_TO_CHANGE,
  run: (invocation, app) => suspendOrResume(invocation, app, false),
});
