import { readTargetResults } from '../results/read.ts';
import { resultsProblem, resultsText } from '../results/format.ts';
import { defineCommand, ONE_JOB } from './command.ts';
import { resolveName } from './common/targets.ts';

export default defineCommand({
  about: [
    'Print the results of a Job, an array or a sweep',
    'A result is the file that run --result named. For a Job of one completion its bytes are printed, and otherwise one entry for each index or point, in order.',
  ],
  usage: ['result NAME [flags]'],
  examples: [['Make a table of a sweep, failed points included', 'kubectl kjob result tune --partial -o csv']],
  flags: {
    output: { kind: 'text', short: 'o', choices: ['json', 'csv'], group: 'Output', describe: 'Format' },
    partial: { kind: 'switch', group: 'Output', describe: 'Exit 0 even if results are missing' },
  },
  positionals: ONE_JOB,
  async run({ flags, names }, app) {
    const { signal } = app;
    const connected = await app.connect();
    const items = await readTargetResults(connected.cluster, await resolveName(app, connected, names[0] ?? ''), signal);
    void app.console.write(resultsText(items, flags.output));
    const problem = resultsProblem(items, connected.namespace);
    if (problem && !flags.partial) throw problem;
    if (problem) app.console.say(problem.message);
  },
});
