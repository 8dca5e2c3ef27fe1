import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ObjectCache } from '../../src/track/object-cache.ts';
import { TrackedJob } from '../../src/track/tracked-job.ts';
import { trim } from '../../src/objects/trim.ts';
import { factsOf } from '../../src/output/facts.ts';
import { readTrace, TRACED_KINDS } from '../support/traces.ts';

const ENDS = {
  success: ['succeeded', 0],
  retry: ['succeeded', 0],
  preemption: ['succeeded', 0],
  'exit-code': ['failed', 7],
  'restart-limit': ['failed', 7],
  'init-failure': ['failed', 5],
  'native-sidecar': ['failed', 3],
  'failed-index': ['failed', 4],
  deadline: ['failed', 124],
  'max-exec-time': ['failed', 124],
  'image-pull': ['stuck', null],
};

/** Plays the changes through the tracker's own cache, and returns every report. */
function play(trace, changes) {
  const cache = new ObjectCache({
    onJob: (job) => job.metadata?.uid === tracked.uid && tracked.updateJob(job, 'present'),
    onPod: (uid, pod, presence) => uid === tracked.uid && tracked.updatePod(pod, presence),
    onChange() {},
    onAccess() {},
  });
  cache.setAccess('pods', 'readable');
  cache.setAccess('workloads', 'readable');
  let now;
  const first = trace.changes.find(({ kind, object }) => kind === 'jobs' && object.metadata.name === trace.job);
  const tracked = new TrackedJob({ now: () => now }, cache, trim('jobs', first.object));
  return changes.map(({ kind, type, object, at }) => {
    cache.put(kind, trim(kind, object), type === 'DELETED' ? 'deleted' : 'present');
    now = Date.parse(trace.startedAt) + at;
    const { report } = tracked.assess();
    factsOf(report);
    return report;
  });
}

function pathsIn(value, path = []) {
  const entries = typeof value === 'object' && value ? Object.entries(value) : [];
  return entries.flatMap(([key, item]) => [[...path, key].join('\n'), ...pathsIn(item, [...path, key])]);
}

function replaced(value, [key, ...rest], replacement) {
  if (key === undefined) return replacement;
  if (typeof value !== 'object' || !value || !(key in value)) return value;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: replaced(value[key], rest, replacement),
  });
}

/** What makes a verdict, which no server leaves out. */
const CARRIES_VERDICT =
  /^(jobs\n(metadata(\nuid)?|spec(\nsuspend)?|status(\nconditions(\n\d+(\n(type|status))?)?)?)$|workloads)/;
const endsIn = (reports) => new Set(reports.filter(({ finishedAt }) => finishedAt).map(({ state }) => state));

describe.each(Object.entries(ENDS))('the recorded Job "%s"', (name, [state, exitCode]) => {
  const trace = readTrace(name);
  const ends = new Set(exitCode === null ? [] : [state]);

  test('ends the same however the watches are ordered against each other', async () => {
    const order = fc.shuffledSubarray(
      trace.changes.map(({ kind }) => kind),
      { minLength: trace.changes.length },
    );
    const property = fc.property(order, (kinds) => {
      const watches = Object.fromEntries(
        TRACED_KINDS.map((kind) => [kind, trace.changes.filter((change) => change.kind === kind)]),
      );
      const reports = play(
        trace,
        kinds.map((kind) => watches[kind].shift()),
      );
      expect(reports.at(-1)).toMatchObject({ state, exitCode });
      expect(endsIn(reports)).toEqual(ends);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test('never throws, and keeps its verdict, with any fields dropped, null or of the wrong type', async () => {
    const paths = [...new Set(trace.changes.flatMap(({ kind, object }) => pathsIn({ [kind]: object })))].filter(
      (path) => path.includes('\n'),
    );
    const damages = fc.array(fc.tuple(fc.constantFrom(...paths), fc.constantFrom(undefined, null, 7, [null], {})), {
      minLength: 1,
      maxLength: 25,
      size: 'max',
    });
    const property = fc.property(damages, (chosen) => {
      const damage = ({ kind, object }) =>
        chosen.reduce((whole, [path, value]) => replaced(whole, path.split('\n'), value), { [kind]: object })[kind];
      const seen = endsIn(
        play(
          trace,
          trace.changes.map((change) => ({ ...change, object: damage(change) })),
        ),
      );
      const isReadable = !chosen.some(
        ([path]) => CARRIES_VERDICT.test(path) && (name === 'max-exec-time' || path.startsWith('jobs')),
      );
      expect(isReadable ? seen : new Set([...seen, ...ends])).toEqual(ends);
    });
    await fc.assert(property, { seed: 2, numRuns: 30 });
  });
});
