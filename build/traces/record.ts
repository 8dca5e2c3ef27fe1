// npm run record -- [NAME...]: records test/traces/NAME.json from the test cluster. Without a name, those of batch Jobs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cluster } from '../../test/support/cluster.ts';
import { PARENT_SCENARIOS } from '../../test/support/parents/scenarios.ts';
import { parentTraceName } from '../../test/support/parents/trace-file.ts';
import { Stage } from '../../test/support/stage.ts';
import { TRACES, TRACE_NAMESPACE, type Trace } from '../../test/support/traces.ts';
import { sleep } from '../../test/support/until.ts';
import { provideAddonCluster, provideCluster } from '../cluster/control.ts';
import { parentTrace, runParent } from './parents.ts';
import { Recorder } from './recorder.ts';
import { JOB, SCENARIOS, type Scenario } from './scenarios.ts';

/** How long to keep recording after a scenario, since pods are stopped and deleted after the Job's final condition. */
const CLEAN_UP_SECONDS = 6;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENARIOS);
const known = [...Object.keys(SCENARIOS), ...PARENT_SCENARIOS.map(({ name }) => name)];
const unknown = names.find((name) => !known.includes(name));
if (unknown) throw new Error(`Unknown scenario "${unknown}". Choose from: ${known.join(', ')}`);

const jobs = Object.entries(SCENARIOS).filter(([name]) => names.includes(name));
const parents = PARENT_SCENARIOS.filter(({ name }) => names.includes(name));
const handle = await (parents.length > 0 ? provideAddonCluster() : provideCluster());
try {
  const cluster = await Cluster.connect(handle);
  await Promise.all(jobs.map(async ([name, scenario]) => save(name, await record(cluster, scenario))));
  // One at a time, since a Ray cluster keeps a CPU busy while it starts.
  for (const scenario of parents) {
    const moreKinds = scenario.resource === 'trainjobs' ? ['trainjobs', 'jobsets'] : [scenario.resource];
    const trace = await record(cluster, (stage) => runParent(stage, scenario), moreKinds);
    save(parentTraceName(scenario.name), parentTrace(trace, scenario.resource));
  }
} finally {
  await handle.release();
}

async function record(cluster: Cluster, scenario: Scenario, moreKinds: string[] = []): Promise<Trace> {
  const stage = new Stage(cluster);
  try {
    const recorder = new Recorder(await stage.open());
    await recorder.start(moreKinds);
    await scenario(stage);
    await sleep(CLEAN_UP_SECONDS);
    const localQueues = await stage.list('localqueues');
    for (const { metadata } of localQueues) delete metadata.managedFields;
    const { startedAt, changes, logs } = recorder;
    const trace = { job: JOB, startedAt: startedAt.toISOString(), localQueues, changes, logs: [...logs.values()] };
    return JSON.parse(JSON.stringify(trace).replaceAll(stage.namespace, TRACE_NAMESPACE));
  } finally {
    await stage.close();
  }
}

function save(name: string, trace: Trace): void {
  writeFileSync(join(TRACES, `${name}.json`), format(trace));
  console.error(`recorded ${name}: ${trace.changes.length} changes`);
}

/** One change per line, so that grep works on a trace. */
function format(trace: Trace): string {
  const list = (items: unknown[]): string => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]`;
  const fields = Object.entries(trace).map(
    ([key, value]) => `"${key}": ${Array.isArray(value) ? list(value) : JSON.stringify(value)}`,
  );
  return `{\n${fields.join(',\n')}\n}\n`;
}
