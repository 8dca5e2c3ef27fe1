import { resultTable } from '../output/result-table.ts';
import { readTargetResults } from '../results/read.ts';
import { resultsProblem, resultsText } from '../results/format.ts';
import { parseResultOrder, sortResults } from '../results/sort.ts';
import type { ResultItem } from '../state/result.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import type { App } from './app.ts';
import { rankCountOf } from '../objects/job.ts';
import { defineCommand, ONE_JOB } from './command.ts';
import { parseInteger } from './common/flags.ts';
import { resolveName } from './common/targets.ts';

export default defineCommand({
  about: [
    'Print the results of a Job, an array or a sweep',
    'A result is the file that run --result named. For a Job of one completion its bytes are printed, and otherwise one entry for each index or point, in order.',
  ],
  usage: ['result NAME [flags]'],
  examples: [
    ['Show the three points with the lowest loss', 'kubectl kjob result tune -o table --sort result.loss --top 3'],
    ['Save a sweep for a spreadsheet, failed points included', 'kubectl kjob result tune --partial -o csv'],
  ],
  flags: {
    output: { kind: 'text', short: 'o', choices: ['json', 'csv', 'table'], group: 'Output', describe: 'Format' },
    sort: {
      kind: 'text',
      value: 'COLUMN',
      group: 'Output',
      describe: 'Sort by this column of -o csv, lowest first; -COLUMN for highest first',
    },
    top: { kind: 'text', value: 'N', group: 'Output', describe: 'Print only the first N entries' },
    partial: { kind: 'switch', group: 'Output', describe: 'Exit 0 even if results are missing' },
  },
  positionals: ONE_JOB,
  async run({ flags, names }, app) {
    const { signal } = app;
    const order = flags.sort === undefined ? undefined : parseResultOrder(flags.sort);
    const top = flags.top === undefined ? Infinity : parseInteger(flags.top, 'top', 1);
    const connected = await app.connect();
    const target = await resolveName(app, connected, names[0] ?? '');
    const [first] = target.jobs;
    // The JobSet of `--nodes --retries` has the results of its ranks.
    if (first?.parent && rankCountOf(first) === 0) {
      throw new UserError(`a ${target.kind.noun} has no result: results are read from batch Jobs`, {
        nextStep: 'Have it write to a claim, and fetch that with kubectl kjob cp.',
      });
    }
    const items = await readTargetResults(connected.cluster, target, signal);
    const shown = (order ? sortResults(items, order) : items).slice(0, top);
    if (flags.output === 'table') printTable(app, shown, order?.column);
    else void app.console.write(resultsText(shown, flags.output));
    const problem = resultsProblem(items, connected.namespace);
    if (problem && !flags.partial) throw problem;
    if (problem) app.console.say(problem.message);
  },
});

function printTable({ console }: App, items: readonly ResultItem[], sortedBy: string | undefined): void {
  const { lines, omitted } = resultTable(items, { width: console.columns, sortedBy });
  console.print(lines);
  if (omitted.length > 0) console.say(`no room for ${listed(omitted)}; a pipe or -o csv gets every column`);
}
