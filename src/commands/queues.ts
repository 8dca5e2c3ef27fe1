import { priorityClassesText, queueTable } from '../output/queue-table.ts';
import { readQueues } from '../queues/read.ts';
import { failedReadsText } from '../queues/text.ts';
import { UserError } from '../support/errors.ts';
import { namesOf } from '../support/flags.ts';
import { toJson } from '../support/json.ts';
import { listed } from '../support/text.ts';
import { defineCommand } from './command.ts';

export default defineCommand({
  about: [
    "Show how much quota is free in Kueue's queues",
    "It has a row for each flavor of each LocalQueue. What is free is the ClusterQueue's, so it counts what other namespaces use. Free quota is not a free node. What you may not read is shown as unknown.",
  ],
  usage: ['queues [NAME...] [flags]'],
  examples: [
    ['Show the queues of the namespace', 'kubectl kjob queues'],
    ['Add who holds the quota, what can be borrowed, and the priority classes', 'kubectl kjob queues main -o wide'],
  ],
  // prettier-ignore
  flags: {
    'all-namespaces': { kind: 'switch', short: 'A', group: 'Choosing queues', describe: 'Queues of every namespace' },
    output: { kind: 'text', short: 'o', choices: ['wide', 'json', 'yaml'], group: 'Output', describe: 'Format' },
    'no-headers': { kind: 'switch', group: 'Output', describe: 'Print only the rows of the table' },
  },
  positionals: { min: 0, max: Infinity, describe: 'the name of a LocalQueue', complete: namesOf('localqueues') },
  async run({ flags, names }, app) {
    const { console } = app;
    const { output, 'no-headers': noHeaders } = flags;
    const connected = await app.connect();
    const namespace = flags['all-namespaces'] ? undefined : connected.namespace;
    const where = namespace === undefined ? '' : ` in namespace ${namespace}`;
    const query = { namespace, names, withDetails: output !== undefined };
    const listing = await readQueues(connected.cluster, query, app.signal);
    checkNames(names, listing?.allNames, where);
    const { items = [], priorityClasses = null, failedReads = [] } = listing ?? {};

    if (output === 'json') void console.write(toJson({ items, priorityClasses }, 2));
    else if (output === 'yaml')
      void console.write((await import('../yaml/write.ts')).toYaml({ items, priorityClasses }));
    else if (items.length > 0) {
      const wide = output === 'wide';
      const rows = queueTable(items, { wide, noHeaders, withNamespace: !namespace, colors: console.outColors });
      console.print(wide && !noHeaders ? [...rows, '', priorityClassesText(priorityClasses)] : rows);
    }
    if (!listing) console.say(NO_KUEUE);
    else if (items.length === 0) console.say(`no LocalQueues found${where}`);
    else for (const line of failedReadsText(failedReads)) console.say(line);
  },
});

const NO_KUEUE = 'this cluster has no Kueue, so it has no queues';

function checkNames(wanted: readonly string[], existing: readonly string[] | undefined, where: string): void {
  const missing = wanted.find((name) => !existing?.includes(name));
  if (missing === undefined) return;
  if (!existing) throw new UserError(NO_KUEUE, { nextStep: 'Check --context.' });
  throw new UserError(`LocalQueue "${missing}" does not exist${where}`, {
    nextStep: existing.length > 0 ? `Pick from: ${listed([...new Set(existing)], 20)}.` : 'There are none; check -n.',
  });
}
