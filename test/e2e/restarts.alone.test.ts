import { test } from '../support/fixtures.ts';
import { COUNT, COUNTED, ENDLESS, QUEUED } from '../support/jobs.ts';

for (const component of ['apiserver', 'kubelet']) {
  test(`a restart of the ${component} costs no line and no verdict`, async ({ stage }) => {
    const run = stage.follow(stage.job(COUNT));
    await run.printed(/^2$/m);
    await stage.restart(component, 3);
    await run.expect({ ...COUNTED, stderr: /^(?![^]*(permission|missing))/ });
  });
}

test('a restart of Kueue is ridden out by a Job that waits, and by one that is being submitted', async ({ stage }) => {
  await stage.queue();
  await stage.follow(stage.job(ENDLESS, { name: 'ahead', labels: QUEUED })).printed(/begun/);
  const waiting = stage.follow(stage.job('echo waited', { labels: QUEUED }));
  await waiting.printed(/queued/, 'stderr');
  const late = stage.job('echo submitted', { name: 'late', labels: QUEUED });
  let submitted;
  await stage.restart('kueue', 4, () => (submitted = stage.follow(late, { flags: ['--stuck-timeout=1m'] })));
  await stage.remove('jobs/ahead');
  await waiting.expect({ code: 0, stdout: 'waited\n' });
  await submitted.expect({ code: 0, stdout: 'submitted\n' });
});
