import { EventEmitter } from 'node:events';
import { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import chalk from 'chalk';
import { render } from 'ink';
import { createElement } from 'react';
import { afterEach, vi } from 'vitest';
import stringWidth from 'string-width';
import { joinRows } from '../../build/bundle/ink-rows.ts';
import Output from '../../node_modules/ink/build/output.js';
import reconciler from '../../node_modules/ink/build/reconciler.js';
import { App } from '../../src/tui/components/app.tsx';
import { Controller } from '../../src/tui/controller.ts';
import { initialUi } from '../../src/tui/model/ui.ts';

// As in the bundle, and several times faster.
const getFromCells = Output.prototype.get;
Output.prototype.get = function () {
  const rows = joinRows(this.operations, this.height, stringWidth);
  return rows ? { output: rows.join('\n'), height: rows.length } : getFromCells.call(this);
};

export const flushPromises = () => new Promise(setImmediate);

export const NOW = Date.parse('2026-03-01T12:00:00Z');
export const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();

export const aReport = (name, fields = {}) => ({
  name,
  namespace: 'ml',
  uid: `uid-${name}`,
  kind: 'Job',
  owner: null,
  image: null,
  command: [],
  requests: { cpuCores: null, memoryBytes: null, gpus: 0 },
  culprit: null,
  state: 'running',
  reason: 'Running',
  message: '',
  nextStep: null,
  exitCode: null,
  exitCodeSource: null,
  createdAt: ago(180),
  startedAt: null,
  finishedAt: null,
  submittedBy: null,
  commit: null,
  sweep: null,
  params: null,
  result: null,
  failedIndexes: [],
  indexes: [],
  attempts: [],
  timeline: [],
  queue: null,
  pods: [],
  events: [],
  ...fields,
  counts: { parallelism: 1, completions: 1, running: 0, succeeded: 0, failed: 0, ...fields.counts },
});

export const aQueue = (fields = {}) => ({
  name: 'gpu',
  clusterQueue: 'research',
  position: null,
  evictions: 0,
  evictionReasons: [],
  workload: 'job-abc',
  admitted: false,
  admittedPods: null,
  requestedPods: null,
  flavors: [],
  priorityClass: null,
  checks: [],
  cluster: null,
  admittedWorkloads: null,
  pendingWorkloads: null,
  ...fields,
});

export const aPod = (name, fields = {}) => ({
  name,
  phase: null,
  index: null,
  node: null,
  createdAt: null,
  deleted: false,
  stuck: false,
  message: null,
  containers: [],
  ...fields,
});

export const anOrigin = (fields = {}) => ({ pod: 'job-aaaaa', index: null, container: 'main', restart: 0, ...fields });

/** A `log` event of whole lines, each with a kubelet's stamp. */
export function logEvent(lines, { concurrent = false, ...origin } = {}) {
  const parts = lines.flatMap((line) => ['2026-03-01T11:59:07.123456789Z ', line, '\n']);
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return { type: 'log', job: null, origin: anOrigin(origin), concurrent, lines: { bytes, stamped: true } };
}

/** A `LiveSource` that emits events on demand, and records the calls to it. */
export class FakeSource {
  time = NOW;
  calls = [];
  reads = [];
  sink;

  constructor(reports = []) {
    this.reports = reports;
  }

  subscribe(sink) {
    this.sink = sink;
    for (const report of this.reports) this.report(report);
    return () => (this.sink = undefined);
  }

  report = (report) => this.sink({ type: 'report', job: report, report });
  remove = (report) => this.sink({ type: 'removed', job: report });
  log = (event) => this.reads.at(-1).sink(event);
  now = () => this.time;
  readLogs = (job, sink, signal) => void this.reads.push({ job, sink, signal });
  lastWords = async () => undefined;
  readQueues = async () => undefined;
  samplers = new Map();
  sampleUsage = (job, onSample) => (this.samplers.set(job.name, onSample), () => this.samplers.delete(job.name));
  describe = async (job) => `Name: ${job.name}\n`;
  yaml = async (job) => `metadata:\n  name: ${job.name}\n`;
  suspend = async (job) => void this.calls.push(`suspend ${job.uid}`);
  resume = async (job) => void this.calls.push(`resume ${job.uid}`);
  delete = async (job) => void this.calls.push(`delete ${job.uid}`);
  runAgain = async (job) => {
    this.calls.push(`runAgain ${job.uid}`);
    return { namespace: job.namespace, name: `${job.name}-2`, uid: `uid-${job.name}-2` };
  };
}

export function aController(source, { open, folder, title, effects = [] } = {}) {
  const controller = new Controller(initialUi(open && { namespace: 'ml', name: open }), {
    source,
    title: { context: 'prod', namespace: 'ml', selector: undefined, ...title },
    saveDir: folder,
    terminal: {
      quit: () => effects.push('quit'),
      stop: () => effects.push('stop'),
      repaint() {},
      lend: (use) => (effects.push('lend'), use()),
    },
  });
  controller.start();
  return controller;
}

let closeView = () => {};
afterEach(() => {
  closeView();
  vi.useRealTimers();
});

/** The components, rendered by ink on fake streams and fake timers. It closes the view before it. */
export function aView(reports, { width = 80, height = 24, open, folder, title, color = true, source: methods } = {}) {
  closeView();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  chalk.level = 3;
  const source = Object.assign(new FakeSource(reports), methods);
  const effects = [];
  const controller = aController(source, { open, folder, title, effects });
  const typed = [];
  const stdin = Object.assign(new EventEmitter(), { isTTY: true, setRawMode() {}, setEncoding() {} });
  stdin.read = () => typed.shift() ?? null;
  let [frame, frames] = ['', 0];
  const stdout = Object.assign(new Writable(), { columns: width, rows: height });
  const writes = [];
  stdout.write = (text) => void writes.push(text);

  /** Runs `step`, and waits out the delays of the Escape key and of a redraw. */
  function flush(step = () => {}, ms = 100) {
    for (const each of [step, () => vi.advanceTimersByTime(ms)]) {
      reconciler.discreteUpdates(each);
      reconciler.flushSyncWork();
    }
    return frame;
  }
  let ink;
  const options = { stdin, stdout, debug: true, exitOnCtrlC: false, patchConsole: false };
  const onRender = () => void ([frame, frames] = [writes.pop(), frames + 1]);
  flush(() => (ink = render(createElement(App, { controller, color }), { ...options, onRender })));
  closeView = () => {
    closeView = () => {};
    controller.stop();
    ink.unmount();
  };

  const send = (chunk) => flush(() => typed.push(chunk) && stdin.emit('readable'));
  const lines = () =>
    stripVTControlCharacters(flush())
      .split('\n')
      .map((line) => line.trimEnd());
  return {
    source,
    effects,
    lines,
    /** What was written besides the frames. */
    escapes: () => (flush(), writes.join('')),
    /** With its escape sequences. */
    frame: () => flush(),
    frames: () => (flush(), frames),
    /** Without its blank rows. */
    text: () => lines().filter(Boolean).join('\n'),
    /** Sends the keys in chunks, each once the last was drawn. Enter and Esc, which change the screen, end a chunk. */
    type(keys) {
      // eslint-disable-next-line no-control-regex -- keys arrive as escape sequences
      for (const chunk of keys.split(/(?<=\r|\x1b(?!\[))/)) send(chunk);
    },
    /** Sends one chunk of input. */
    send,
    /** Lets seconds pass, one at a time. */
    wait(seconds) {
      for (let second = 0; second < seconds; second++) flush(() => (source.time += 1000), 1000);
    },
    resize: (columns, rows) => flush(() => Object.assign(stdout, { columns, rows }).emit('resize')),
  };
}
