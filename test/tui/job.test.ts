import { expect, test } from 'vitest';
import { aPod, aQueue, aReport, aView, logEvent, flushPromises } from './builders.ts';
import { array, point, queued, stuck, training } from './examples.ts';

const opened = (report, options) => aView([report], { open: report.name, ...options });

test('shows a preempted Job with its timeline, admission, pods and logs', () => {
  const view = opened(training, { width: 110 });
  view.source.log(logEvent(['epoch 1'], { concurrent: true, pod: 'train-7b-0-x7k2p', index: 0 }));
  view.source.log(logEvent(['waiting for peers'], { concurrent: true, pod: 'train-7b-2-m2d9q', index: 2 }));
  expect(view.text()).toMatchInlineSnapshot(`
    " train-7b  ● running  52m                                               attempt 2, preempted once · prod / ml
     Note     pod 2 is pulling its image
     Timeline ░░░████████████░░░░░░▒████████████  queued 4m · ran 19m · preempted 9m · starting 1m · running 19m
     Kueue    admitted by research, flavor a100 · priority normal · queue gpu: 2 admitted, 1 pending ·
              1 eviction (Preempted)
     POD               PHASE    NODE    RESTARTS  WHY
     train-7b-0-x7k2p  Running  gpu-03  0
     train-7b-2-m2d9q  Pending  gpu-07  0         pulling its image
     train-7b-0-old11  Deleted  gpu-01  0         preempted
    ─ logs · following ───────────────────────────────────────────────────────────────────────────────────────────
     0 │ epoch 1
     2 │ waiting for peers
     esc back  s shell  p port  / search  tab pod  f follow  w wrap  t times  z zoom  ^S save      ? help  q quit"
  `);
});

test('shows a queued Job with its position and checks', () => {
  expect(opened(queued).text()).toMatchInlineSnapshot(`
    " eval  ○ queued  3m                                                   prod / ml
     Why      1 more nvidia.com/gpu needed in flavor a100
     Timeline ░░░░░░░░░░░░░░░░░░░░░░░░  queued 3m
     Kueue    position 2 for research · queue gpu
     Checks   capacity Pending: waiting for nodes
    ─ logs · following ─────────────────────────────────────────────────────────────
     Logs show up here once a container starts.
     esc back  s shell  p port  / search  tab pod  f follow  w wrap  ? help  q quit"
  `);
});

test('shows a stuck Job with its next step and events, whatever its pod lacks', () => {
  expect(
    opened(stuck)
      .text()
      .replace(/\d\d:\d\d:/g, 'HH:MM:'),
  ).toMatchInlineSnapshot(`
    " report  ! stuck  40s                                                 prod / ml
     Why      secret "db" not found
     Next     Create the Secret.
     Timeline ▒▒▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚▚  starting 2s · stuck 38s
     POD           PHASE    NODE  RESTARTS  WHY
     report-k9x2z  Unknown  -     2         ConfigError
    ─ logs · following ─────────────────────────────────────────────────────────────
     Logs show up here once a container starts.
     Latest events
     HH:MM:21 job         SuccessfulCreate  Created
     HH:MM:51 pod k9x2z ! Failed            no secret (×4)
     esc back  s shell  p port  / search  tab pod  f follow  w wrap  ? help  q quit"
  `);
});

test('shows an array as a bar and a grid', () => {
  expect(opened(array).text()).toMatchInlineSnapshot(`
    " shards  ● running  3m                                                prod / ml
     Progress █████████████▓░░░───────  58/100 done · 2 failed · 8 running
     Indexes   0 ■■■■■■■■■■ ■■■■■■■✗✗■ ■■■■■■■■■■ ■■■■■■■■■■ ■■■■■■■■■■
              50 ■■■■■■■■■■ ●●●●●●●●·· ·········· ·········· ··········
              ✗ 17-18  exit code 3
    ─ logs · following ─────────────────────────────────────────────────────────────
     Nothing printed yet.
     esc back  s shell  p port  / search  tab pod  f follow  w wrap  ? help  q quit"
  `);
});

test('one failure among 100,000 indexes shows in the grid', () => {
  const indexes = [
    { outcome: 'failed', cause: null, count: 1, ranges: [[500, 500]] },
    // prettier-ignore
    { outcome: 'succeeded', cause: null, count: 99_999, ranges: [[0, 499], [501, 99_999]] },
  ];
  const text = opened(aReport('big', { indexes, counts: { completions: 100_000 } })).text();
  expect(text).toMatch(/Indexes +0 ✗■■■■■■■■■ .* 1250 per cell/);
});

test('shows the parameters and result of a point, and partial admission', () => {
  const queue = aQueue({ admitted: true, admittedPods: 2, requestedPods: 4 });
  const text = opened(point(3, { result: '{"loss": 1}', queue })).text();
  expect(text).toMatch(/Params +lr=0.3 · point 3 of tune.*\n Result +{"loss": 1}\n.*2 of 4 pods/);
});

test('waits for the report of the Job that it opens on, and Esc goes to the list', () => {
  const view = aView([stuck], { open: 'train-7b' });
  view.type('\x04');
  expect(view.text()).toMatch(/^ Waiting for job\/train-7b in ml…\n.*help.*$/);
  view.source.report(training);
  expect(view.lines()[0]).toContain('train-7b  ● running');
  view.type('\x1b');
  expect(view.text()).toContain('▸ train-7b');
});

test('reads the logs of the open Job alone', () => {
  const view = aView([training, stuck]);
  expect(view.source.reads).toEqual([]);
  view.type('\r\x1bj\r');
  view.frame();
  const reads = view.source.reads.map(({ job, signal }) => [job.name, signal.aborted]);
  expect(reads).toEqual([
    ['report', true],
    ['train-7b', false],
  ]);
});

test('a removed Job stays readable with its last report, even when its name is taken again', () => {
  const view = opened(training);
  view.source.log(logEvent(['last words']));
  view.source.report({ ...training, state: 'succeeded' });
  view.source.remove(training);
  view.source.report({ ...training, uid: 'another' });
  expect(view.text()).toMatch(/train-7b +✓ succeeded.*no longer listed[^]*last words/);
  view.type('\x04y');
  expect(view.source.calls).toEqual([]);
});

test.each([
  ['pods', '', /no permission to list pods/],
  ['logs', '', /No permission to read logs/],
  ['workloads', '', /queue gpu · no permission to read Workloads/],
  ['events', 'e', /No permission to list events/],
])('unreadable %s affect only their own panel', (source, keys, expected) => {
  const view = opened(training);
  view.source.sink({ type: 'access', source, readable: false });
  expect(view.text()).toContain('Timeline');
  view.type(keys);
  expect(view.text()).toMatch(expected);
  view.source.sink({ type: 'access', source, readable: true });
  expect(view.text()).not.toMatch(/permission/);
});

test('many pods leave room for the logs, and Tab brings each into the table', () => {
  const pods = Array.from({ length: 500 }, (_, index) => aPod(`pod-${index}`, { index, stuck: index === 77 }));
  const view = opened(aReport('wide', { pods }));
  expect(view.text()).toMatch(/POD.*\n pod-77 .*\n pod-0 .*\n pod-1 .*\n and 497 more/);
  view.type('\x1b[Z');
  expect(view.text()).toMatch(/▸pod-499 [^]*logs of pod-499/);
});

test('a page wraps between words, under its label, and is searched with its labels', async () => {
  const view = opened(training, { width: 30 });
  view.source.describe = async () => 'Job:  train\nWhy:  the image cannot be pulled from there';
  view.type('d');
  await flushPromises();
  view.type('&why\r');
  expect(view.lines().slice(2, 5)).toEqual([' Why:  the image cannot be', '       pulled from there', '']);
});

test('d and y show their text, or why there is none', async () => {
  const view = opened(training);
  view.source.describe = () => Promise.reject(new Error('refused'));
  view.type('dy');
  await flushPromises();
  expect(view.text()).toMatch(/─ yaml.*\n metadata:\n {3}name: train-7b\n/);
  view.type('d');
  await flushPromises();
  expect(view.text()).toMatch(/─ describe.*\n Error: refused/);
  view.type('\x1b');
  expect(view.text()).toContain('─ logs');
});

test('shows what the Job runs', () => {
  const commit = { id: '3f17479abcdef', hasLocalChanges: true };
  const report = aReport('job', { image: 'torch:2', command: ['sh', '-c', 'a b'], commit, requests: { gpus: 1 } });
  expect(opened(report).text()).toContain(
    "Command  sh -c 'a b'\n Image    torch:2 · commit 3f17479, with local changes · 1 GPU",
  );
});

test('draws use against the request, for the Job and, where there is room, for each pod', () => {
  const requests = { cpuCores: 4, memoryBytes: 8 * 2 ** 30, gpus: 0 };
  const view = opened(aReport('job', { requests, pods: [aPod('a'), aPod('b')] }), { width: 120 });
  expect(view.text()).not.toContain('CPU');
  for (const [step, cpuCores] of [0, 4, 1].entries()) {
    const pod = { cpuCores, memoryBytes: 2 ** 30 };
    const total = { cpuCores: 2 * cpuCores, memoryBytes: 2 ** 31 };
    view.source.samplers.get('job')({
      at: step * 25_000,
      total,
      pods: ['a', 'b'].map((name) => ({ pod: name, ...pod })),
    });
  }
  expect(view.text()).toMatch(/CPU +·+▁█▃ +2 of 8 cores · highest seen 8 in 50s\n Memory +·+▂▂▂ +2Gi of 16Gi/);
  expect(view.text()).toMatch(/\n a .* ▁█▃ 1 +▂▂▂ 1Gi/);
  view.resize(80, 24);
  expect(view.text()).toMatch(/\n a .* 0 +1 +1Gi/);
});

test('goes on to the Job that run creates in place of the open one', () => {
  const view = opened(training);
  const next = { ...training, uid: 'second' };
  view.source.remove(training);
  view.source.sink({ type: 'created', job: next });
  view.source.report(next);
  view.frame();
  expect(view.source.reads.at(-1).job.uid).toBe('second');
});
