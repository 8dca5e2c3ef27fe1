import { ANY_KIND } from '../kinds/read-parents.ts';
import { readListedJobs } from '../track/read-once.ts';
import { jobTable } from '../output/job-table.ts';
import { parseDuration } from '../support/duration.ts';
import { toJson } from '../support/json.ts';
import { parseTime } from '../support/time.ts';
import { defineCommand } from './command.ts';
import { ALL_NAMESPACES_FLAG, SELECTOR_FLAG } from './common/flags.ts';
import { FILTER_FLAGS, filterOf } from './common/filters.ts';
import { lastWordsForTable } from './common/last-words.ts';
import { KIND_FLAG, kindsOf, qualifiedName } from './common/kinds.ts';
import { warnOfUnreadable } from './common/targets.ts';

export default defineCommand({
  about: ['List Jobs with their state, queue position and why they wait'],
  usage: ['list [flags]'],
  examples: [
    ['List the Jobs of the namespace', 'kubectl kjob list'],
    ['List your own Jobs that need attention', 'kubectl kjob list --mine --state stuck,failed'],
    ['List what ran in the last day, with GPUs and flavors', 'kubectl kjob list --since 1d -o wide'],
  ],
  flags: {
    ...SELECTOR_FLAG,
    ...KIND_FLAG,
    ...ALL_NAMESPACES_FLAG,
    ...FILTER_FLAGS,
    since: {
      kind: 'text',
      value: 'DURATION',
      group: 'Choosing Jobs',
      describe: 'Leave out Jobs that ended longer ago than this',
    },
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
    const sinceMs = flags.since === undefined ? Infinity : parseDuration(flags.since, 'since');
    const isTable = flags.output === undefined || flags.output === 'wide';
    const kinds = isTable && flags.kind.length === 0 ? ANY_KIND : kindsOf(flags);
    const connected = await app.connect();
    const { cluster } = connected;
    const namespace = flags['all-namespaces'] ? undefined : connected.namespace;
    const matches = await filterOf(flags, connected, signal);
    const { trackedJobs, unreadable } = await readListedJobs(
      cluster,
      { ...kinds, namespace, labelSelector: flags.selector },
      signal,
    );
    const endedAfter = cluster.now() - sinceMs;
    const listed = trackedJobs.filter(({ report }) => matches(report) && !(parseTime(report.finishedAt) < endedAfter));
    const items = listed.map(({ report }) => report);
    if (namespace === undefined) items.sort((a, b) => a.namespace.localeCompare(b.namespace));
    warnOfUnreadable(app, unreadable);
    if (flags.output === 'json') return void console.write(toJson({ items }, 2));
    if (flags.output === 'yaml') return void console.write((await import('../yaml/write.ts')).toYaml({ items }));
    if (items.length === 0)
      return console.say(`no Jobs found${namespace === undefined ? '' : ` in namespace ${namespace}`}`);
    if (flags.output === 'name') return console.print(items.map(qualifiedName));
    const wide = flags.output === 'wide';
    const lastWords = await lastWordsForTable(cluster, listed, signal);
    const layout = { now: cluster.now(), colors: console.outColors, width: wide ? undefined : console.columns };
    console.print(
      jobTable(items, {
        ...layout,
        wide,
        lastWords,
        withNamespace: namespace === undefined,
        noHeaders: flags['no-headers'],
      }),
    );
  },
});
