import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { gate, isGateOpen, nodeLog, nodeLogged, openGate } from '../support/gates.ts';
import { ATTEMPT, COUNTED, ENDLESS, GATED_COUNT } from '../support/jobs.ts';
import { compareLines } from '../support/run.ts';
import { range, sleep, until } from '../support/until.ts';

// containerd can drop the end of a burst when the container exits, so such a script ends at a gate.

/** 1 to 10000 on stdout and 10001 to 20000 on stderr, over 8 s. Their timestamps interleave out of order. */
const TWO_STREAMS = `count() { for i in $(seq $1 $2); do seq $((i * 250 + 1)) $((i * 250 + 250)); usleep 200000; done; }
  count 0 39 & count 40 79 >&2; wait; ${gate()}`;
const NO_WARNING = /^(?![^]*(missing|contact|cannot))/;
const EVERY_LINE = { code: 0, lines: range(1, 20000), stderr: NO_WARNING };

async function finishTwoStreams(stage) {
  await until(async () => (await nodeLog(stage)).split('\n').length > 20000);
  await openGate(stage);
}

test('bytes are exact: invalid UTF-8, carriage returns, empty lines, megabytes, and no last newline', async ({
  stage,
}) => {
  const script = String.raw`head -c 3000000 /dev/zero | tr '\0' x; printf '\n\377\376\n50%%\r100%%\n\n  a  \nend'
    exec >&-; ${gate()}`;
  const stdout = Buffer.from(`${'x'.repeat(3e6)}\n\xff\xfe\n50%\r100%\n\n  a  \nend`, 'latin1');
  const run = stage.follow(stage.job(script));
  await nodeLogged(stage, /end$/);
  await openGate(stage);
  await run.expect({ code: 0, stdout });
  await stage.kjob(['logs', 'job']).expect({ code: 0, stdout, stderr: '' });
});

test('resets lose and repeat no line', async ({ stage }) => {
  const run = stage.follow(stage.job(TWO_STREAMS));
  for (const count of [3000, 6000, 9000, 12000, 15000]) {
    await until(() => run.lines.length >= count);
    stage.relay.cut();
  }
  await finishTwoStreams(stage);
  await run.expect({ code: 0, lines: EVERY_LINE.lines });
});

test('streams that end early, with stamps in whole seconds, lose and repeat no line', async ({ stage }) => {
  const editLine = (line) => line.replace(/^(\S{19})\.\d+Z/, '$1Z');
  await stage.relay.intercept((exchange) =>
    exchange.pass(exchange.isLog ? { editLine, endAfterSeconds: exchange.isLogFollow && 2 } : {}),
  );
  const run = stage.follow(stage.job(TWO_STREAMS));
  await run.printed(/\n/);
  await finishTwoStreams(stage);
  await run.expect(EVERY_LINE);
});

test("the kubelet's error text is not the container's, and a log that cannot be followed is polled", async ({
  stage,
}) => {
  await stage.relay.intercept((exchange) =>
    exchange.isLogFollow
      ? exchange.response.end('failed to create fsnotify watcher: too many open files')
      : exchange.pass(),
  );
  const run = stage.follow(stage.job(GATED_COUNT));
  await run.printed(/^1$/m);
  expect((await stage.list('pods'))[0].status.phase).toBe('Running');
  await openGate(stage);
  await run.expect(COUNTED);
});

test('a container that the node has removed is reported, and costs no verdict', async ({ stage }) => {
  await stage.relay.intercept((exchange) =>
    exchange.isLog ? exchange.response.end('unable to retrieve container logs for containerd://1f') : exchange.pass(),
  );
  await stage
    .follow(stage.job('echo lost; exit 3'))
    .expect({ code: 3, stdout: '', stderr: /log is missing: unable to retrieve/ });
});

test('a follow crosses rotation, and a later read says that lines are gone', async ({ stage }) => {
  // A rotation is inferred from a dense log that begins long after its container started, hence the first sleep.
  const script = `sleep 9; pad=$(head -c 1000 /dev/zero | tr '\\0' x); n=0
    hundred() { seq $((n + 1)) $((n + 100)) | sed "s/$/ $pad/"; n=$((n + 100)); usleep $1; }
    hundred 0; ${gate('followed')}
    while [ $n -lt 12000 ]; do hundred 20000; done
    until ${isGateOpen('rotated')}; do hundred 400000; done
    for i in $(seq 50); do hundred 20000; done
    echo "$n in all"; ${gate()}`;
  const run = stage.follow(stage.job(script));
  await run.printed(/\n/);
  await openGate(stage, { name: 'followed' });
  await until(async () => (await nodeLog(stage, 'limitBytes=3').catch(() => '1 x')) !== '1 x');
  await openGate(stage, { name: 'rotated' });
  await nodeLogged(stage, /in all/);
  const total = parseInt(await nodeLog(stage, 'tailLines=1'), 10);
  await openGate(stage);
  await run.expect({ code: 0 });
  const lines = [...range(1, total).map((number) => `${number} ${'x'.repeat(1000)}`), `${total} in all`];
  // An older kubelet's follow can stop at a rotation, with the last moment of that file unread.
  const isOldGap = stage.cluster.minor < 29 && /may be missing/.test(run.stderr);
  const { lost, extra } = compareLines(run.lines, lines);
  expect([extra, lost <= (isOldGap ? 500 : 0), isOldGap || NO_WARNING.test(run.stderr)]).toEqual([0, true, true]);
  const later = await stage.kjob(['logs', 'job']).expect({ code: 0, stderr: /rotated/ });
  // The node may rotate in the middle of a line, so compare bytes.
  const kept = await nodeLog(stage);
  expect(kept.length).toBeGreaterThan(5e6);
  expect([later.stdout === kept, `${lines.join('\n')}\n`.endsWith(kept)]).toEqual([true, true]);
});

test('lines of many pods never mix', async ({ stage }) => {
  const job = stage.job('seq 1 300 | sed "s/^/$JOB_COMPLETION_INDEX /"; sleep 1', {
    spec: { completionMode: 'Indexed', completions: 8, parallelism: 4 },
  });
  const run = await stage.kjob(['run', '-f', stage.write('job.json', job)]).expect({ code: 0 });
  for (const index of range(0, 7)) {
    const own = run.lines
      .filter((line) => line.startsWith(`[job-${index}-`))
      .map((line) => line.replace(/^\S+\/main\] /, ''));
    expect(own).toEqual(range(1, 300).map((number) => `${index} ${number}`));
  }
  await stage.kjob(['logs', 'job', '--index=5', '--tail=1']).expect({ code: 0, stdout: '5 300\n' });
});

test('logs prints init containers first and attempts in order, and its flags choose among them', async ({ stage }) => {
  const pod = { initContainers: [stage.container('prepare', 'echo ready')] };
  await stage.create('jobs', stage.job(`${ATTEMPT}; echo done $n; [ $n = 2 ]`, { spec: { backoffLimit: 1 }, pod }));
  const all = 'ready\nattempt 1\ndone 1\nready\nattempt 2\ndone 2\n';
  await stage.kjob(['logs', '-f', 'job']).expect({ code: 0, stdout: all });
  const second = (await stage.list('pods')).find(({ status }) => status.phase === 'Succeeded').metadata;
  const logs = (flags, expected) => stage.kjob(['logs', 'job/job', ...flags]).expect({ code: 0, ...expected });
  await logs([], { stdout: all, stderr: `kjob: attempt 2 begins in pod ${second.name}\n` });
  await logs(['--failed', '-c', 'main'], { stdout: 'attempt 1\ndone 1\n' });
  await logs(['--pod', second.name, '--tail=1', '--prefix'], {
    stdout: `[${second.name}/prepare] ready\n[${second.name}/main] done 2\n`,
  });
  await logs(['--since-time', second.creationTimestamp, '--timestamps', '-cmain'], {
    stdout: /^\S+Z attempt 2\n\S+Z done 2\n$/,
  });
  await logs(['--since=1h', '--tail=0'], { stdout: '' });
  await stage.kjob(['logs', 'job', '-c', 'mian']).expect({ code: 125, stderr: /prepare and main/ });
});

test('--log-dir is carried on after a kill, repeats nothing, and outlives the Job', async ({ stage }) => {
  const first = stage.follow(stage.job(GATED_COUNT), { flags: ['--log-dir=saved'] });
  await first.printed(/^3$/m);
  first.kill('SIGKILL');
  await first.ended;
  await openGate(stage);
  const again = () => stage.kjob(['logs', '-f', 'job', '--log-dir=saved']).expect({ ...COUNTED, code: 0 });
  await again();
  await again();
  const [{ metadata }] = await stage.list('pods');
  await stage.remove('jobs/job');
  await again();
  expect(stage.read(`saved/job/${metadata.name}/main.0.log`).toString()).toBe(COUNTED.stdout);
});

test('a reader that takes nothing until the Job has ended loses nothing', async ({ stage }) => {
  const run = stage.follow(stage.job(`seq 1 100000; ${gate()}; exit 3`));
  run.child.stdout.pause();
  await nodeLogged(stage, /^100000$/m);
  await openGate(stage);
  await stage.finished();
  await sleep(5); // Outlasts kjob's own wait for the last lines, which must not run out on a blocked reader.
  expect(run.child.exitCode).toBeNull();
  run.child.stdout.resume();
  await run.expect({ code: 3, stdout: `${range(1, 100000).join('\n')}\n`, stderr: NO_WARNING });
});

test('a reader that leaves gives 141, and the Job stays', async ({ stage }) => {
  stage.write('job.json', stage.job('while echo more; do sleep 0.1; done'));
  await stage
    .shell('{ kubectl kjob run -f job.json || echo "code $?" >&2; } | head -n 1')
    .expect({ code: 0, stdout: 'more\n', stderr: /code 141/ });
  expect(await stage.list('jobs')).toHaveLength(1);
});

test('a pod that is deleted during an outage is reported', async ({ stage }) => {
  const run = stage.follow(stage.job(ENDLESS));
  await run.printed(/begun/);
  stage.relay.refusing = true;
  stage.relay.cut();
  await stage.remove('jobs/job');
  await until(async () => (await stage.list('pods')).length === 0);
  stage.relay.refusing = false;
  await run.expect({ code: 143, stdout: 'begun\n', stderr: /last lines may be missing: the pod was deleted/ });
});

test('--tail=0 loses nothing in an outage before its first line', async ({ stage }) => {
  await stage.create('jobs', stage.job(`echo old; ${gate()}; echo new`));
  await until(async () => (await stage.list('pods'))[0]?.status.phase === 'Running');
  await stage.kjob(['logs', '-f', 'job']).printed(/old/);
  const run = stage.kjob(['logs', '-f', 'job', '--tail=0', '-v']);
  await run.printed(/follow=true.* 200/, 'stderr');
  stage.relay.refusing = true;
  stage.relay.cut();
  await openGate(stage);
  await stage.finished();
  stage.relay.refusing = false;
  await run.expect({ code: 0, stdout: 'new\n' });
});
