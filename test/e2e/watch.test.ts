import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { IMAGE, QUEUED, URGENT } from '../support/jobs.ts';
import { rule, USUAL_RULES } from '../support/rules.ts';
import { until } from '../support/until.ts';

const TICKING = 'i=0; while :; do echo tick-$((i+=1)); sleep 1; done';
/** Leaves the view's process id in the file `pid`, and the terminal's settings before and after it in two others. */
const observed = (args) =>
  `stty -g > before; sh -c 'echo $$ > pid; exec "$KJOB" ${args}'; code=$?; stty -g > after; (exit $code)`;
const modes = (terminal) => ['alternate_on', 'cursor_flag', 'wrap_flag'].map((name) => terminal.property(name));
const NORMAL = ['0', '1', '1'];

test('follows a Job through preemption, keeps both logs and leaves a summary', async ({ stage }) => {
  await stage.queue();
  const script =
    '[ -e /scratch/ran ] && echo second-try && sleep 1 && exit 5; touch /scratch/ran; echo first-try; sleep 999';
  await stage.create('jobs', stage.job(script, { labels: QUEUED }));
  const terminal = stage.terminal(observed('watch job'));
  await terminal.shows(/● running/, /admitted by/, /first-try/);
  await stage.create('jobs', stage.job('sleep 999', { name: 'urgent', labels: URGENT }));
  await terminal.shows(/○ queued/, /preempted once/, /first-try/);
  await stage.remove('jobs/urgent');
  await stage.finished();
  await terminal.shows(/✗ failed +exit code 5/, /attempt 2/, /first-try[^]*second-try/);
  terminal.press('C-s');
  await terminal.shows(/Saved 2 lines to job\.log/);
  expect(stage.read('job.log')).toMatch(/^\[job-\w+\/main] first-try\n\[job-\w+\/main] second-try\n$/);
  terminal.press('q');
  await terminal.shows(/failed[^]*exited with 5/);
  expect(modes(terminal)).toEqual(NORMAL);
  expect(stage.read('after')).toBe(stage.read('before'));
});

test('suspends, resumes, runs again and deletes, each after a yes', async ({ stage }) => {
  await stage.grant([...USUAL_RULES, rule('batch', ['jobs'], ['patch'])]);
  await stage.create('jobs', stage.job('sleep 999'));
  const terminal = stage.terminal('"$KJOB" watch');
  const answer = async (key, question, reply) => {
    terminal.press(key);
    await terminal.shows(question);
    terminal.press(reply);
  };
  await terminal.shows(/▸ job +● running/);
  await answer('C-d', /Delete job\/job in kjob-test/, 'Enter');
  await answer('S', /Suspend job\/job/, 'y');
  await terminal.shows(/▸ job +‖ suspended/);
  await answer('S', /Resume job\/job/, 'y');
  await terminal.shows(/▸ job +● running/);
  await answer('R', /Run job\/job .* again/, 'y');
  const [, copy] = /▸ (job-\S+)/.exec(await terminal.shows(/▸ job-\S+/));
  await answer('C-d', new RegExp(`Delete job/${copy} `), 'y');
  await stage.gone(`jobs/${copy}`);
  await terminal.shows(/1 of 1,/);
  expect((await stage.list('jobs')).map(({ metadata }) => metadata.name)).toEqual(['job']);
});

test.for([
  ['SIGTERM', /running[^]*exited with 143/],
  ['SIGHUP', /exited with 129/],
])('%s restores the terminal', async ([signal, ending], { stage }) => {
  await stage.create('jobs', stage.job(TICKING));
  const terminal = stage.terminal(observed('watch job'));
  await terminal.shows(/tick-1/);
  expect(modes(terminal)).toEqual(['1', '0', '0']);
  process.kill(Number(stage.read('pid')), signal);
  await terminal.shows(ending);
  expect(modes(terminal)).toEqual(NORMAL);
  expect(stage.read('after')).toBe(stage.read('before'));
});

test('Ctrl-Z goes to the shell, and fg comes back to a window of another size', async ({ stage }) => {
  await stage.create('jobs', stage.job(TICKING));
  const terminal = stage.terminal('bash --norc -i', { env: { PS1: 'ready> ' } });
  terminal.press('kubectl kjob watch job', 'Enter');
  await terminal.shows(/tick-1/);
  terminal.press('C-z');
  await terminal.shows(/Stopped/);
  expect(modes(terminal)).toEqual(NORMAL);
  terminal.resize(80, 24);
  terminal.press('fg', 'Enter');
  await terminal.shows(/^ job +● running/, /^─ logs · following ─{61}$/m);
  terminal.press('?');
  await terminal.shows(/─ help/);
});

test('a lost connection shows as a banner, and heals with no line missing', async ({ stage }) => {
  await stage.create('jobs', stage.job(TICKING));
  const terminal = stage.terminal('"$KJOB" watch job', { rows: 200 });
  await terminal.shows(/tick-1/);
  stage.relay.refusing = true;
  stage.relay.cut();
  const ticks = (screen) => [...screen.matchAll(/tick-(\d+)/g)].map(([, number]) => Number(number));
  const before = ticks(await terminal.shows(/Connection lost.* \d+s old/, /tick-1/)).length;
  stage.relay.refusing = false;
  await until(() => !terminal.screen().includes('Connection lost'));
  const after = ticks(await terminal.shows(new RegExp(`tick-${before + 3}`)));
  expect(after).toEqual(after.map((_, at) => at + 1));
});

test('a missing permission costs its own panel, and a refused action says why', async ({ stage }) => {
  await stage.grant([rule('batch', ['jobs']), rule('', ['pods'])]);
  await stage.create('jobs', stage.job(TICKING));
  const terminal = stage.terminal('"$KJOB" watch job');
  await terminal.shows(/● running/, /job-\w{5} +Running/, /No permission to read logs/);
  terminal.press('e');
  await terminal.shows(/No permission to list events/);
  terminal.press('s');
  await terminal.shows(/Error: you may not get pods\/exec/);
  terminal.press('C-d', 'y');
  await terminal.shows(/Error: .*delete/);
});

test('run --watch opens on the new Job, and shows its colours and progress bar only', async ({ stage }) => {
  // containerd passes on a line that has no newline yet only in large pieces.
  stage.write(
    'script',
    String.raw`printf '\033[2J\033]0;title\007\033[31mred\033[0m\n'; yes 55% | head -n 20000 | tr '\n' '\r'; sleep 999`,
  );
  const terminal = stage.terminal(`"$KJOB" run bar --image ${IMAGE} --watch -- sh -c "$(cat script)"`);
  await terminal.shows(/^ bar +● running/, /^ red\n 55%$/m);
  expect(terminal.screen({ colors: true })).toContain('\x1b[31mred');
  expect(terminal.property('pane_title')).not.toBe('title');
  terminal.press('d');
  await terminal.shows(/─ describe[^]*running/);
  terminal.press('y');
  await terminal.shows(/─ yaml[^]*kind: Job/);
  terminal.press('q');
  await terminal.shows(/exited with 130/);
  expect((await stage.get('jobs/bar')).status.active).toBe(1);
});

test('opens a shell and forwards a port, and the view comes back whole', async ({ stage }) => {
  await stage.allowStreams();
  const serve = 'echo served > /tmp/index.html; httpd -p 8080 -h /tmp';
  await stage.create('jobs', stage.job(`${serve}; ${TICKING}`));
  const terminal = stage.terminal(`printf '\\033]2;mine\\007'; ${observed('watch job')}`);
  await terminal.shows(/tick-1/);
  expect(terminal.property('pane_title')).toBe('● job running · kjob');
  terminal.press('s');
  await terminal.shows(/exit returns to the view[^]*[#$] *$/m);
  terminal.press('echo in-$HOSTNAME', 'Enter');
  await terminal.shows(/in-job-\w{5}/);
  terminal.resize(80, 24);
  terminal.press('exit', 'Enter');
  await terminal.shows(/^ job +● running/, /^─ logs · following ─{61}$/m, /Left the shell/);
  terminal.press('p', '0:8080', 'Enter');
  const [, url] = /Ports +(\S+)/.exec(await terminal.shows(/Ports +http\S+ → 8080/));
  expect(await (await fetch(url)).text()).toBe('served\n');
  terminal.press('q');
  await terminal.shows(/exited with 130/);
  expect([...modes(terminal), terminal.property('pane_title')]).toEqual([...NORMAL, 'mine']);
  expect(stage.read('after')).toBe(stage.read('before'));
});

test('run -f - --watch takes keys although stdin was the manifest', async ({ stage }) => {
  stage.write('job.json', stage.job('echo hello; sleep 1'));
  const terminal = stage.terminal('cat job.json | "$KJOB" run -f - --watch');
  await terminal.shows(/✓ succeeded/, /─ logs/, /hello/);
  terminal.press('q');
  await terminal.shows(/exited with 0/);
});

test('lends the terminal to a credential plugin that asks during the view', async ({ stage }) => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const status = { token: stage.token, expirationTimestamp: '%s' };
  const credential = JSON.stringify({ apiVersion, kind: 'ExecCredential', status });
  const plugin = `#!/bin/sh
"${process.execPath}" -p 'new Date(Date.now() + 3000).toISOString()' > expiry; expiry=$(cat expiry)
if [ -e asks ]; then printf 'Code: ' >&2; read code; echo "$code" > answer; expiry=2999-01-01T00:00:00Z; fi
printf '${credential}' "$expiry"`;
  const exec = { apiVersion, interactiveMode: 'Always', command: stage.write('plugin', plugin, { mode: 0o755 }) };
  stage.write('kubeconfig', stage.kubeconfig({ user: { exec } }));
  await stage.create('jobs', stage.job(TICKING));
  const terminal = stage.terminal('"$KJOB" watch job');
  await terminal.shows(/tick-1/);
  stage.write('asks', '');
  await until(() => Date.now() > Date.parse(stage.read('expiry').trim()));
  stage.relay.cut();
  await terminal.shows(/Code:/);
  expect(modes(terminal)).toEqual(NORMAL);
  terminal.press('q123', 'Enter');
  await terminal.shows(/─ logs/);
  expect(stage.read('answer')).toBe('q123\n');
  terminal.press('y');
  await terminal.shows(/kind: Job/);
});
