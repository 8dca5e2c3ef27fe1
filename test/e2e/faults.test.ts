import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { nodeLogged, openGate } from '../support/gates.ts';
import { COUNT, COUNTED, ENDLESS, GATED_COUNT } from '../support/jobs.ts';
import { failureStatus } from '../support/resources.ts';
import { until } from '../support/until.ts';

/** Follows a Job that cannot get past 3 before `openGate`. */
async function counting(stage, parts, flags) {
  const run = stage.follow(stage.job(GATED_COUNT, parts), { flags });
  await run.printed(/^2$/m);
  return run;
}

async function outage({ relay }, lasting) {
  relay.refusing = true;
  relay.cut();
  await lasting();
  relay.refusing = false;
}

const LOSSES = {
  'is reset': ({ response }) => response.destroy(),
  "is a proxy's 504": ({ response }) => response.writeHead(504).end('<h1>Gateway Timeout</h1>'),
};

for (const [how, lose] of Object.entries(LOSSES)) {
  test(`a create whose reply ${how} makes one Job, even where a quota would refuse a second`, async ({ stage }) => {
    await stage.resourceQuota({ 'count/jobs.batch': '1' });
    let creates = 0;
    await stage.relay.intercept(async (exchange) => {
      if (!exchange.isJobCreate) return exchange.pass();
      creates++;
      await exchange.send();
      lose(exchange);
    });
    await stage
      .follow({ ...stage.job('echo once'), metadata: { generateName: 'job-' } })
      .expect({ code: 0, stdout: 'once\n' });
    expect(creates).toBe(1);
  });
}

test('a create that is lost for good gives 123, since the Job may exist', async ({ stage }) => {
  await stage.relay.intercept(async (exchange) => {
    if (!exchange.isJobCreate) return exchange.pass();
    await exchange.send();
    await outage(stage, () => new Promise(() => {}));
  });
  await stage
    .follow(stage.job('true'), { flags: ['--reconnect-timeout=2s'] })
    .expect({ code: 123, stderr: /may or may not have been created/ });
});

test('every kind of call survives a 429, an HTML 502, a reset and an empty 200', async ({ stage }) => {
  const tries = new Map();
  await stage.relay.intercept((exchange) => {
    const call = `${exchange.request.method} ${exchange.url.pathname} ${exchange.isWatch}`;
    const faults = [
      () => exchange.refuse(429, 'TooManyRequests', { 'retry-after': '1' }),
      () => exchange.response.writeHead(502, { 'content-type': 'text/html' }).end('<h1>Bad Gateway</h1>'),
      () => exchange.response.destroy(),
      () => exchange.response.end(),
    ];
    tries.set(call, (tries.get(call) ?? -1) + 1);
    return (faults[tries.get(call)] ?? (() => exchange.pass()))();
  });
  await stage.follow(stage.job(COUNT)).expect(COUNTED);
});

for (const code of [401, 403, 404]) {
  test(`a transient ${code} on calls that worked changes nothing`, async ({ stage }) => {
    let isRefusing = false;
    const refused = new Set();
    const refuse = (exchange) => {
      refused.add(exchange.url.pathname.split('/').at(-1));
      return code === 404 ? exchange.response.writeHead(404).end('no backend') : exchange.refuse(code, 'Refused');
    };
    await stage.relay.intercept((exchange) => (isRefusing ? refuse(exchange) : exchange.pass()));
    const run = await counting(stage);
    isRefusing = true;
    stage.relay.cut();
    await openGate(stage);
    await nodeLogged(stage, /^[78]$/m);
    await until(() => ['jobs', 'pods', 'log'].every((call) => refused.has(call)));
    isRefusing = false;
    await run.expect({ ...COUNTED, stderr: /^(?![^]*(permission|missing))/ });
  });
}

test('watches that only ever answer 410 still end in the verdict', async ({ stage }) => {
  const expired = `${JSON.stringify({ type: 'ERROR', object: failureStatus(410, 'Expired') })}\n`;
  await stage.relay.intercept((exchange) => (exchange.isWatch ? exchange.response.end(expired) : exchange.pass()));
  await stage.follow(stage.job(COUNT)).expect(COUNTED);
});

test('a proxy that breaks every watch is no lost contact', async ({ stage }) => {
  await stage.relay.intercept((exchange) => (exchange.isWatch ? exchange.refuse(502, 'BadGateway') : exchange.pass()));
  await stage.follow(stage.job(COUNT), { flags: ['--reconnect-timeout=8s'] }).expect(COUNTED);
});

test('a Job that vanished unseen gives 123', async ({ stage }) => {
  let hasExpired = false;
  await stage.relay.intercept((exchange) =>
    hasExpired && exchange.isWatch ? exchange.refuse(410, 'Expired') : exchange.pass(),
  );
  const run = await counting(stage);
  await outage(stage, async () => (hasExpired = Boolean(await stage.remove('jobs/job'))));
  await run.expect({ code: 123, stderr: /nobody saw how it ended/ });
});

test('a silent HTTP/2 link is noticed', async ({ stage }) => {
  const run = await counting(stage);
  stage.relay.stall();
  await openGate(stage);
  await run.expect(COUNTED);
});

test('a silent HTTP/1.1 link is noticed', async ({ stage }) => {
  await stage.relay.intercept((exchange) => exchange.pass());
  const run = await counting(stage);
  stage.relay.stall();
  await openGate(stage);
  await run.expect(COUNTED);
});

test('a Job that ends during an outage loses nothing, with one notice each way', async ({ stage }) => {
  const run = await counting(stage);
  await outage(stage, () => Promise.all([openGate(stage), stage.finished(), run.printed(/lost contact/, 'stderr')]));
  await run.expect(COUNTED);
  expect(run.stderr.match(/lost contact|contact is back/g)).toEqual(['lost contact', 'contact is back']);
});

test('a Job that its TTL removes during an outage keeps its verdict and its code', async ({ stage }) => {
  const run = await counting(stage, { spec: { ttlSecondsAfterFinished: 0 } });
  await outage(stage, () => openGate(stage).then(() => stage.gone('jobs/job')));
  await run.expect({ code: 3, stderr: /may be missing/ });
});

test('after --reconnect-timeout the code is 123, and even --rm leaves the Job', async ({ stage }) => {
  const run = stage.follow(stage.job(ENDLESS), { flags: ['--reconnect-timeout=3s', '--rm'] });
  await run.printed(/begun/);
  await outage(stage, () => run.ended);
  await run.expect({ code: 123, stderr: /no contact with[^]*kubectl kjob watch job/ });
  expect(await stage.list('jobs')).toHaveLength(1);
});

test('a process that was stopped, as on a laptop that slept, catches up', async ({ stage }) => {
  const run = await counting(stage, {}, ['--reconnect-timeout=3s']);
  run.kill('SIGSTOP');
  await openGate(stage);
  await stage.finished();
  stage.relay.cut();
  run.kill('SIGCONT');
  await run.expect(COUNTED);
});

test('a log that is out of reach holds neither --timeout up nor is deleted by --rm', async ({ stage }) => {
  await stage.relay.intercept((exchange) => (exchange.isLog ? exchange.refuse(503, 'NoAgent') : exchange.pass()));
  const run = stage.follow(stage.job('echo precious'), { flags: ['--rm', '--timeout=25s', '--reconnect-timeout=0'] });
  await run.expect({ code: 0, stdout: '', stderr: /log is missing[^]*job\/job is kept/ });
  await stage
    .kjob(['logs', '-f', 'job', '--reconnect-timeout=1s'])
    .expect({ code: 125, stderr: /not every log could be reached/ });
});

test('a proxy that resets every watch, and refuses the first log call, costs nothing', async ({ stage }) => {
  let logCalls = 0;
  await stage.relay.intercept((exchange) => {
    if (exchange.isLog && logCalls++ === 0) return exchange.refuse(403, 'Forbidden');
    return exchange.isWatch ? exchange.response.destroy() : exchange.pass();
  });
  const run = stage.follow(stage.job('echo quick'), { flags: ['--reconnect-timeout=2s'] });
  await run.expect({ code: 0, stdout: 'quick\n', stderr: /^(?![^]*(permission|contact))/ });
});
