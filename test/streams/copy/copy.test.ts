import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { expect } from 'vitest';
import { CHECKSUMS, COMMIT, RECEIVE, SEND } from '../../../src/streams/copy/scripts.ts';
import { SPDY, V4 } from '../../support/api-server/stream-links.ts';
import { until } from '../../support/until.ts';
import { cutAfterOutput, isScript, test, treeOf } from './pod.ts';

const ok = { code: 0, stderr: expect.stringMatching(/^kjob: copied [^\n]*\n$/) };
const failure = (pattern: RegExp, code = 125) => ({ code, stderr: expect.stringMatching(pattern) });
const LARGE = randomBytes(9 * 2 ** 20 + 123);
const AWKWARD = ['a b', '-rf', `it's "$(touch x)"`, 'new\nline\n', 'back\\tslash', 'naïve 模型', '*', 'é'.repeat(120)];

/** Calls `act` for the first stream that runs the script. */
function once(script: string, act: (stream) => unknown, filter = (_stream) => true) {
  let isDone = false;
  return (stream) => !isDone && isScript(stream, script) && filter(stream) && ((isDone = true), act(stream));
}

test.for([SPDY, V4])(
  'a folder keeps its names, links and modes both ways, on %s',
  async (protocol, { pod, sandbox }) => {
    pod.server.streamProtocols = [protocol];
    for (const name of AWKWARD) sandbox.write(`local/run/${name}/${name}`, name);
    sandbox.write('local/run/-large file', LARGE, { mode: 0o755 });
    sandbox.write('local/run/private', '', { mode: 0o600 });
    const run = `${pod.local}/run`;
    fs.mkdirSync(`${run}/empty`);
    fs.writeFileSync(Buffer.from(`${run}/not-utf8-\xff`, 'latin1'), 'bytes');
    fs.symlinkSync('/etc/absent', `${run}/python`);

    expect(await pod.cp(run, 'job/train:-saved $x')).toEqual(ok);
    expect(await pod.cp('train:-saved $x', `${pod.local}/back`)).toEqual(ok);
    expect(fs.readdirSync(pod.dir)).toEqual(['-saved $x']);
    expect(fs.readdirSync(pod.local)).toEqual(['back', 'run']);
    for (const copy of [`${pod.dir}/-saved $x`, `${pod.local}/back`]) {
      expect(treeOf(copy)).toEqual(treeOf(run));
      expect(['-large file', 'private'].map((name) => fs.statSync(`${copy}/${name}`).mode & 0o707)).toEqual([
        0o705, 0o600,
      ]);
    }
  },
);

test('a single file may have any name, and a link that is named is followed', async ({ pod, sandbox }) => {
  const name = `-'a\\t "b"\n`;
  sandbox.write('pod/step-9', 'weights');
  fs.symlinkSync('step-9', `${pod.dir}/${name}`);
  expect(await pod.cp(`job/train:${name}`, pod.local)).toEqual(ok);
  expect(treeOf(pod.local)).toEqual({ [name]: 'weights' });
  expect(await pod.cp(sandbox.write('new', 'newer'), `job/train:${name}`)).toEqual(ok);
  expect(treeOf(pod.dir)).toEqual({ [name]: '-> step-9', 'step-9': 'newer' });
});

test.for(['upload', 'download'])('the %s merges into a folder that exists', async (direction, { pod, sandbox }) => {
  const [from, to] = direction === 'upload' ? ['local', 'pod'] : ['pod', 'local'];
  for (const name of ['run/a/same', 'run/.hidden', 'run/b/new']) sandbox.write(`${from}/${name}`, 'new');
  for (const name of ['run/a/same', 'run/a/kept']) sandbox.write(`${to}/${name}`, 'old');
  const args = direction === 'upload' ? [`${pod.local}/run`, 'train:'] : ['train:run/.', `${pod.local}/run`];
  expect(await pod.cp(...args)).toEqual(ok);
  const merged = { a: '/', 'a/same': 'new', 'a/kept': 'old', '.hidden': 'new', b: '/', 'b/new': 'new' };
  expect(treeOf(`${sandbox.dir}/${to}/run`)).toEqual(merged);
});

test('a cut download goes on at the same byte', async ({ pod, sandbox }) => {
  sandbox.write('pod/run/weights', LARGE.subarray(0, 300_000));
  const offsets: string[] = [];
  pod.onExec = (stream) => isScript(stream, SEND) && offsets.push(stream.command[5]) && cutAfterOutput(stream, 120_001);
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/resuming\n[^]*copied 1 file/, 0));
  expect(offsets).toEqual(['0', '120001', '240002']);
  expect(treeOf(pod.local)).toEqual(treeOf(pod.dir));
});

test('a cut download starts again if the folder has changed', async ({ pod, sandbox }) => {
  for (const name of 'abcd') sandbox.write(`pod/run/${name}`, name.repeat(512));
  pod.onExec = once(SEND, (stream) => cutAfterOutput(stream, 2560, () => sandbox.write('pod/run/e', 'e')));
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/changed during the copy; starting again/, 0));
  expect(treeOf(pod.local)).toEqual(treeOf(pod.dir));
});

test('an archive whose end is lost is not taken for whole, though tar succeeded', async ({ pod, sandbox }) => {
  sandbox.write('pod/run/a', 'a');
  pod.onExec = once(SEND, (stream) => (stream.exit(0), true));
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/did not arrive; resuming/, 0));
  expect(treeOf(pod.local)).toEqual(treeOf(pod.dir));
});

test('a cut upload repeats that part in halves, and a cut commit is not an error', async ({ pod, sandbox }) => {
  const isRange = (stream) => stream.command[6] === 'partial';
  const cutPart = once(RECEIVE, (stream) => void stream.input.once('data', () => stream.cut()), isRange);
  const loseReply = once(COMMIT, (stream) => void (stream.exit = () => stream.cut()));
  const firstBlocks: number[] = [];
  pod.onExec = (stream) => {
    if (isScript(stream, RECEIVE) && isRange(stream)) firstBlocks.push(Number(stream.command[7]));
    return cutPart(stream) || loseReply(stream);
  };
  expect(await pod.cp(sandbox.write('local/weights', LARGE), 'train:')).toEqual(failure(/resuming/, 0));
  expect(firstBlocks).toEqual([0, 0, 18]);
  expect(treeOf(pod.dir)).toEqual(treeOf(pod.local));
});

test('a connection that never holds is exit 123, and leaves nothing', async ({ pod, sandbox }) => {
  sandbox.write('pod/a', 'a');
  pod.onExec = (stream) => isScript(stream, SEND) && (stream.cut(), true);
  expect(await pod.cp('train:a', pod.local)).toEqual(failure(/did not finish: the connection broke/, 123));
  expect(treeOf(pod.local)).toEqual({});
});

test('a pod that ends during the copy is an error', async ({ pod, sandbox }) => {
  sandbox.write('pod/a', 'a'.repeat(9999));
  pod.onExec = once(SEND, (stream) => cutAfterOutput(stream, 2000, () => pod.jobs.finish('train')));
  expect(await pod.cp('train:a', pod.local)).toEqual(failure(/did not finish: pod train-0 has ended/));
  expect(treeOf(pod.local)).toEqual({});
});

test.for([SEND, RECEIVE])('Ctrl-C leaves the old file, and nothing else: %#', async (script, { pod, sandbox }) => {
  sandbox.write('pod/a', 'remote'.repeat(999));
  const local = sandbox.write('local/a', 'local');
  pod.onExec = once(script, (stream) => cutAfterOutput(stream, script === SEND ? 2000 : 1, pod.interrupt));
  expect((await pod.cp(...(script === SEND ? ['train:a', local] : [local, 'train:a']))).code).toBe(130);
  expect([treeOf(pod.dir), treeOf(pod.local)]).toEqual([{ a: 'remote'.repeat(999) }, { a: 'local' }]);
});

test('a file that arrives changed is fetched again, and left out if that never helps', async ({ pod, sandbox }) => {
  for (const name of ['once', 'always', 'good']) sandbox.write(`pod/run/${name}`, `${name}-text`);
  pod.replace(
    'tar',
    `[ "$3" = . ] && once=s/once-text/ONCE-text/; $REAL "$@" | sed "s/always-text/ALWAYS-text/;$once"`,
  );
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/left out "[^"]*always", .*the rest was copied/));
  expect(treeOf(`${pod.local}/run`)).toEqual({ once: 'once-text', good: 'good-text' });
});

test('a log that grows is copied as far as it went', async ({ pod, sandbox }) => {
  const log = sandbox.write('pod/run/log', 'one\n');
  pod.onExec = once(CHECKSUMS, (stream) => (stream.send(1, `${'0'.repeat(32)}  ./log\n`), stream.exit(0), true));
  pod.replace('tar', `$REAL "$@"; echo two >>${log}`);
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/train:run\/log is still being written/, 0));
  expect(treeOf(`${pod.local}/run`)).toEqual({ log: 'one\n' });
});

test.for([
  ['is changed on the way', `$REAL "$@" | tr a b`, /does not match its checksum/],
  ['fills the disk', `echo "dd: error writing 'standard output': No space left on device" >&2; exit 1`, /disk is full/],
])('an upload that %s leaves nothing', async ([_, dd, message], { pod, sandbox }) => {
  pod.replace('dd', `case "$1" in bs=*) ${dd};; *) exec $REAL "$@";; esac`);
  expect(await pod.cp(sandbox.write('local/a', 'aaa'), 'train:')).toEqual(failure(message));
  expect(treeOf(pod.dir)).toEqual({});
});

test('a local file that is rewritten during an upload is an error', async ({ pod, sandbox }) => {
  const file = sandbox.write('local/a', 'old');
  pod.onExec = (stream) => void (stream.command[2].includes('mkdir -p') && fs.utimesSync(file, 1, 1));
  expect(await pod.cp(file, 'train:')).toEqual(failure(/a" changed during the copy/));
  expect(treeOf(pod.dir)).toEqual({});
});

test('a missing program is named, and find and md5sum are optional', async ({ pod, sandbox }) => {
  sandbox.write('pod/run/a', 'a');
  pod.keepOnly('sh', 'cat', 'ls', 'head', 'tail', 'sha256sum');
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/image has no tar, which cp needs/));
  expect(await pod.cp(pod.local, 'train:')).toEqual(failure(/image has no tar, which cp needs/));
  pod.keepOnly('tar');
  expect(await pod.cp('train:run', pod.local)).toEqual(ok);
  const message = 'OCI runtime exec failed: exec: "sh": executable file not found in $PATH';
  pod.onExec = (stream) => (stream.endWith({ status: 'Failure', reason: 'InternalError', message }), true);
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/image has no sh, which cp needs/));
});

test('a file that tar cannot read fails the copy', async ({ pod, sandbox }) => {
  sandbox.write('pod/run/a', 'a');
  pod.replace('tar', `$REAL "$@"; echo "tar: ./b: Cannot open: Permission denied" >&2; exit 2`);
  expect(await pod.cp('train:run', pod.local)).toEqual(failure(/cannot read job\/train:run: tar: .\/b: Cannot open/));
  expect(await pod.cp('train:absent', pod.local)).toEqual(failure(/cannot read job\/train:absent: it does not exist/));
  expect(treeOf(pod.local)).toEqual({});
});

test('after a cut, nothing is left running in the pod', async ({ pod, sandbox }) => {
  sandbox.write('pod/a', 'a');
  pod.replace('tar', `echo $$ >${sandbox.dir}/pid; echo started; exec sleep 999`);
  pod.onExec = once(SEND, (stream) => cutAfterOutput(stream, 1, pod.interrupt));
  expect((await pod.cp('train:a', pod.local)).code).toBe(130);
  const isRunning = () => {
    try {
      return process.kill(Number(sandbox.read('pid')), 0);
    } catch {
      return false;
    }
  };
  await until(() => !isRunning());
});
