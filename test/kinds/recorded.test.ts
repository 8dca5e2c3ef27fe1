import { describe, expect } from 'vitest';
import { timestamp } from '../support/api-server/backend.ts';
import { Replay } from '../support/api-server/replay.ts';
import { test } from '../support/in-process.ts';
import { expectOutcome } from '../support/parents/expect.ts';
import { PARENT_SCENARIOS } from '../support/parents/scenarios.ts';
import { readParentTrace } from '../support/parents/trace-file.ts';

describe.for(PARENT_SCENARIOS)('the trace $name', ({ name, expected }) => {
  test('is followed by run to its end, where status finds the same', async ({ server, sandbox, kjob }) => {
    const { job } = new Replay(server, readParentTrace(name), { tickMs: 1500 });
    const manifest = sandbox.write('parent.json', job);
    const run = await kjob(`run -f ${manifest} --prefix=never`).expect({ code: expected.code });
    expectOutcome(run, expected);
    expect(server.writes).toEqual([`create ${job.kind.toLowerCase()}s train`]);

    const { json } = await kjob('status train -o json').expect({ code: 0 });
    expect(json).toMatchObject({ kind: job.kind, state: expected.code === 0 ? 'succeeded' : 'failed' });
    expect(json.exitCode).toBe(expected.code);
    expect(json.restarts).toBe(Number(name.endsWith('-restart')));
  });
});

test('a suspension that Trainer records after the admission is no attempt', async ({ server, sandbox, kjob }) => {
  const trace = readParentTrace('trainjob-preemption');
  const conditionsOf = (resource, type) =>
    trace.changes
      .flatMap(({ kind, object }) => (kind === resource && object.status?.conditions) || [])
      .filter((condition) => condition.type === type);
  const [admitted] = conditionsOf('workloads', 'Admitted');
  admitted.lastTransitionTime = timestamp(
    Date.parse(conditionsOf('trainjobs', 'Suspended')[0].lastTransitionTime) - 2000,
  );
  const { job } = new Replay(server, trace, { tickMs: 500 });
  const { stderr } = await kjob(`run -f ${sandbox.write('parent.json', job)}`).expect({ code: 5 });
  expect(stderr).not.toMatch(/missing/);
});
