import { readListedJobs } from '../track/read-once.ts';
import { jobTable } from '../output/job-table.ts';
import { toJson } from '../support/json.ts';
import { defineCommand } from './command.ts';
import { ALL_NAMESPACES_FLAG, SELECTOR_FLAG } from './common/flags.ts';
import { FILTER_FLAGS, filterOf } from './common/filters.ts';
import { warnOfUnreadable } from './common/targets.ts';

export default defineCommand({
  about: ['List Jobs with their state, queue position and why they wait'],
  usage: ['list [flags]'],
  examples: [
    ['List the Jobs of the namespace', 'kubectl kjob list'],
    ['List your own Jobs that need attention', 'kubectl kjob list --mine --state stuck,failed'],
  ],
  flags: {
    ...SELECTOR_FLAG,
    ...ALL_NAMESPACES_FLAG,
    ...FILTER_FLAGS,
    output: {
      kind: 'text',
      short: 'o',
      choices: ['wide', 'name', 'json', 'yaml'],
      group: 'Output',
      describe: 'Format',
    },
    'no-headers': { kind: 'switch', group: 'Output', describe: "Leave out the table's first line" },
  },
  async run({ flags }, app) {
    const { console, signal } = app;
    const connected = await app.connect();
    const { cluster } = connected;
    const namespace = flags['all-namespaces'] ? undefined : connected.namespace;
    const matches = await filterOf(flags, connected, signal);
    const { trackedJobs, unreadable } = await readListedJobs(cluster, namespace, flags.selector, signal);
    const items = trackedJobs.map(({ report }) => report).filter(matches);
    if (namespace === undefined) items.sort((a, b) => a.namespace.localeCompare(b.namespace));
    warnOfUnreadable(app, unreadable);
    if (flags.output === 'json') return void console.write(toJson({ items }, 2));
    if (flags.output === 'yaml') return void console.write((await import('../yaml/write.ts')).toYaml({ items }));
    if (items.length === 0)
      return console.say(`no Jobs found${namespace === undefined ? '' : ` in namespace ${namespace}`}`);
    if (flags.output === 'name') return console.print(items.map(({ name }) => `job.batch/${name}`));
    const wide = flags.output === 'wide';
    const layout = { now: cluster.now(), colors: console.outColors, width: wide ? undefined : console.columns };
    console.print(
      jobTable(items, { ...layout, wide, withNamespace: namespace === undefined, noHeaders: flags['no-headers'] }),
    );
  },
});
