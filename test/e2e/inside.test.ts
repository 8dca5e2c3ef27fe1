import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { WIRES } from '../support/stage.ts';

test.for(WIRES)('by %s, the end of stdin reaches run and exec', async (wire, { stage }) => {
  await stage.allowStreams();
  if (wire === 'WebSocket') await stage.relay.refuseSpdy();
  await stage.create('jobs', stage.job('sleep 99', { name: 'box' }));
  const command = ['-i', '--', 'sh', '-c', 'echo early; wc -c; sleep 1; exit 3'];
  const input = 'x'.repeat(2_000_000);
  const runs = [
    ['run', `--image=${IMAGE}`],
    ['exec', 'box', '-v'],
  ].map((args) => stage.kjob([...args, ...command], { input }));
  await Promise.all(runs.map((run) => run.expect({ code: 3, stdout: 'early\n2000000\n' })));
  expect(runs[1].stderr.includes('could not use SPDY')).toBe(wire === 'WebSocket');
});

test('a shell has its prompt and its size, outlives a cut, and leaves nothing', async ({ stage }) => {
  await stage.allowStreams();
  const terminal = stage.terminal(`kubectl kjob shell dev --image=${IMAGE}`, { columns: 100, rows: 30 });
  await terminal.shows(/^\/ # ?$/m);
  terminal.press('kept=yes; stty size', 'Enter');
  await terminal.shows(/^30 100$/m);
  stage.relay.cut();
  await terminal.shows(/attached again/);
  terminal.press('echo "kept: $kept"; exit 7', 'Enter');
  await terminal.shows(/^kept: yes$/m, /exited with 7/);
  await stage.gone('jobs/dev');
});
