import { expect, test } from 'vitest';
import { decideCleanUp } from '../../src/submit/clean-up.ts';

const SUCCEEDED = {
  state: 'succeeded',
  ownExitCode: 0,
  gaveUp: false,
  isLeftByUser: false,
  submittedNow: true,
  neverStarted: false,
  isInContact: true,
  undelivered: [],
};
const FAILED = { state: 'failed', ownExitCode: undefined };
const INTERRUPTED = { state: 'running', ownExitCode: 130 };
const TIMED_OUT = { state: 'running', ownExitCode: 124, gaveUp: true };
const UNSTARTED = { state: 'queued', ownExitCode: 124, gaveUp: true, neverStarted: true };
const RM = { rm: true };

const decide = (facts, policy) =>
  decideCleanUp({ ...SUCCEEDED, ...facts }, { rm: false, rmOn: undefined, keep: false, ...policy });

test.each([
  [{}, {}, 'keep'],
  [{}, RM, 'delete'],
  [{}, { rmOn: 'succeeded' }, 'delete'],
  [{}, { rmOn: 'failed' }, 'keep'],
  [FAILED, { rmOn: 'failed' }, 'delete'],
  [{ submittedNow: false }, RM, 'keep'],
  [{ state: 'deleted', ownExitCode: 143 }, RM, 'keep'],
  [{ state: 'running', ownExitCode: 123 }, RM, 'keep'],
  [{ isInContact: false }, RM, 'withhold'],
  [INTERRUPTED, RM, 'delete'],
  [{ ...INTERRUPTED, isLeftByUser: true }, RM, 'keep'],
  [{ ...INTERRUPTED, neverStarted: true }, {}, 'keep'],
  [TIMED_OUT, {}, 'keep'],
  [TIMED_OUT, RM, 'delete'],
  [UNSTARTED, {}, 'deleteUnstarted'],
  [{ ...UNSTARTED, submittedNow: false }, {}, 'keep'],
  [{ ...UNSTARTED, isInContact: false }, RM, 'withhold'],
  [INTERRUPTED, { rmOn: 'failed' }, 'keep'],
  [FAILED, { rmOn: 'succeeded' }, 'keep'],
  [UNSTARTED, { keep: true }, 'keep'],
  [{ ...UNSTARTED, isInContact: false }, {}, 'keep'],
  [{ ...UNSTARTED, undelivered: ['stdout'] }, {}, 'deleteUnstarted'],
  [{ state: 'failed', ownExitCode: 126, neverStarted: true }, {}, 'deleteUnstarted'],
])('%j under %j: %s', (facts, policy, expected) => {
  expect(decide(facts, policy)).toBe(expected);
});

test.each(['logs', 'log-dir', 'result', 'result-file', 'summary-file', 'stdout'])(
  'a Job that ran is never deleted while %s is undelivered',
  (what) => {
    const undelivered = [what];
    for (const facts of [{}, FAILED, INTERRUPTED, TIMED_OUT]) {
      expect(decide({ ...facts, undelivered }, RM)).toBe('withhold');
      expect(decide({ ...facts, undelivered }, {})).toBe('keep');
    }
    expect(decide({ undelivered }, { rmOn: 'succeeded' })).toBe('withhold');
    expect(decide({ ...FAILED, undelivered }, { rmOn: 'failed' })).toBe('withhold');
  },
);
