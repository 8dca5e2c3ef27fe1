// npm run record -- [NAME...]: records test/traces/NAME.json from the test cluster.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cluster } from '../../test/support/cluster.ts';
import { Stage } from '../../test/support/stage.ts';
import { TRACES, TRACE_NAMESPACE, type Trace } from '../../test/support/traces.ts';
import { sleep } from '../../test/support/until.ts';
import { provideCluster } from '../cluster/control.ts';
import { Recorder } from './recorder.ts';
import { JOB, SCENARIOS } from './scenarios.ts';

/** How long to keep recording after a scenario, since pods are stopped and deleted after the Job's final condition. */
const CLEAN_UP_SECONDS = 6;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENARIOS);
const handle = await provideCluster();
try {
  const cluster = await Cluster.connect(handle);
  await Promise.all(names.map((name) => record(name, new Stage(cluster))));
} finally {
  await handle.release();
}

async function record(name: string, stage: Stage): Promise<void> {
  const scenario = SCENARIOS[name];
  try {
    if (!scenario) throw new Error(`Unknown scenario "${name}". Choose from: ${Object.keys(SCENARIOS).join(', ')}`);
    const recorder = new Recorder(await stage.open());
    await recorder.start();
    await scenario(stage);
    await sleep(CLEAN_UP_SECONDS);
    const localQueues = await stage.list('localqueues');
    for (const { metadata } of localQueues) delete metadata.managedFields;
    const { startedAt, changes, logs } = recorder;
    const trace = { job: JOB, startedAt: startedAt.toISOString(), localQueues, changes, logs: [...logs.values()] };
    writeFileSync(join(TRACES, `${name}.json`), format(trace).replaceAll(stage.namespace, TRACE_NAMESPACE));
    console.error(`recorded ${name}: ${changes.length} changes`);
  } finally {
    await stage.close();
  }
}

/** One change per line, so that grep works on a trace. */
function format(trace: Trace): string {
  const list = (items: unknown[]): string => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]`;
  const fields = Object.entries(trace).map(
    ([key, value]) => `"${key}": ${Array.isArray(value) ? list(value) : JSON.stringify(value)}`,
  );
  return `{\n${fields.join(',\n')}\n}\n`;
}
