import { Controller } from '../../src/tui/controller.ts';
import { initialUi } from '../../src/tui/model/ui.ts';
import { parseInput } from '../../src/tui/terminal/keys.ts';
import { rowText } from '../../src/tui/text/row.ts';

export const NOW = Date.parse('2026-03-01T12:00:00Z');
export const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();

export const aReport = (name, fields = {}) => ({
  name,
  namespace: 'ml',
  uid: `uid-${name}`,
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

/** The view without a terminal. */
export function aView(reports, { width = 80, height = 24, open, folder, title } = {}) {
  const source = new FakeSource(reports);
  const size = { width, height };
  const effects = [];
  const controller = new Controller(initialUi(open && { namespace: 'ml', name: open }), {
    source,
    title: { context: 'prod', namespace: 'ml', selector: undefined, ...title },
    saveDir: folder,
    size: () => size,
    onChange() {},
    onTerminalEffect: (type) => effects.push(type),
  });
  controller.start();
  controller.frame();
  const lines = () => controller.frame().map((row) => rowText(row).trimEnd());
  return {
    source,
    size,
    effects,
    lines,
    frame: () => controller.frame(),
    /** Without its blank rows. */
    text: () => lines().filter(Boolean).join('\n'),
    type(chunk) {
      for (const input of parseInput(chunk, true).inputs) controller.press(input);
    },
  };
}
