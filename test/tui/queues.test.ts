import { expect, test, vi } from 'vitest';
import { summarizeQueues } from '../../src/queues/summary.ts';
import { UserError } from '../../src/support/errors.ts';
import { aClusterQueue, aLocalQueue, aWorkload, GPU } from '../queues/builders.ts';
import { aQueue, aReport, aView, flushPromises } from './builders.ts';

const localQueues = [aLocalQueue('gpu', 'research', { 'a100 gpu': 4, 'a100 cpu': 16 })];
const clusterQueues = [
  aClusterQueue('research', { 'a100 cpu': { quota: 64, used: 16 }, 'a100 gpu': { quota: 8, used: 6 } }),
];
const workloads = [aWorkload('train', 'gpu', [['a100', { [GPU]: '4' }]])];
const LISTING = {
  items: summarizeQueues({ localQueues, clusterQueues, workloads }),
  priorityClasses: null,
  failedReads: [],
};

async function withQueues(read, options) {
  const readQueues = vi.fn(read);
  const view = aView([aReport('train')], { ...options, source: { readQueues } });
  await flushPromises();
  const after = async (keys) => (view.type(keys), await flushPromises(), view.text());
  const readsAfter = async (seconds) => (view.wait(seconds), await flushPromises(), readQueues.mock.calls.length);
  return { ...view, after, readsAfter };
}

test('the header has the free quota, and Q the queues', async () => {
  const view = await withQueues(async () => LISTING);
  expect(view.lines()[1]).toBe(' free  gpu 2 of 8 GPUs');
  expect(await view.after('Q')).toMatchInlineSnapshot(`
    "─ queues ───────────────────────────────────────────────────────────────────────
     gpu  0 admitted, 0 pending  ClusterQueue research
       a100     nvidia.com/gpu  ███████████▒▒▒▒▒░░░░░░  free: 2 of 8
                cpu             ██████░░░░░░░░░░░░░░░░  free: 48 of 64
       held by  train (4 GPUs)
     █ this queue  ▒ other queues  ░ free
     esc back  / search  w wrap                                      ? help  q quit"
  `);
});

test('unknown quota is not drawn, and the page names the permission', async () => {
  const failedReads = [{ permission: 'get clusterqueues', isForbidden: true }];
  const view = await withQueues(async () => ({
    items: summarizeQueues({ localQueues, clusterQueues: [] }),
    failedReads,
  }));
  expect(view.lines()[1]).toContain('NAME');
  expect(await view.after('Q')).toMatch(/nvidia.com\/gpu +free: unknown \(4 used\)[^]*let you get clusterqueues/);
});

test('after a refusal the list says nothing and does not ask again', async () => {
  const view = await withQueues(() => Promise.reject(new UserError('you may not list localqueues')));
  expect(await view.readsAfter(40)).toBe(1);
  expect(view.text()).not.toContain('localqueues');
  expect(await view.after('Q')).toContain('Error: you may not list localqueues');
});

test('quota is read every 30 s, soon after an admission, and not while a Job is open', async () => {
  const view = await withQueues(async () => LISTING);
  expect([await view.readsAfter(29), await view.readsAfter(1)]).toEqual([1, 2]);
  view.source.report(aReport('train', { queue: aQueue({ admitted: true }) }));
  expect(await view.readsAfter(4)).toBe(3);
  view.type('\r');
  expect(await view.readsAfter(60)).toBe(3);
});
