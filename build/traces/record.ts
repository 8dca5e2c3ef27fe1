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

/** Pods are stopped and deleted after the verdict. */
const AFTERMATH_SECONDS = 6;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENARIOS);
const provided = await provideCluster();
try {
  const cluster = await Cluster.connect(provided);
  await Promise.all(names.map((name) => record(name, new Stage(cluster))));
} finally {
  await provided.release();
}

async function record(name: string, stage: Stage): Promise<void> {
  const scenario = SCENARIOS[name];
  try {
    if (!scenario) throw new Error(`There is no scenario "${name}", only: ${Object.keys(SCENARIOS).join(', ')}`);
    const recorder = new Recorder(await stage.open());
    await recorder.start();
    await scenario(stage);
    await sleep(AFTERMATH_SECONDS);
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

/** One change a line, for grep. */
function format(trace: Trace): string {
  const list = (items: unknown[]): string => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]`;
  const fields = Object.entries(trace).map(
    ([key, value]) => `"${key}": ${Array.isArray(value) ? list(value) : JSON.stringify(value)}`,
  );
  return `{\n${fields.join(',\n')}\n}\n`;
}
