import { expect, test } from 'vitest';
import { assess } from '../../src/state/assess.ts';
import { aJob, anEvent, aPod, exited, failedJob, is, reportAfter, running, snapshotOf, waiting } from './builders.ts';

const INITIALIZING = waiting('PodInitializing');
const podWith = (unpacker, main = INITIALIZING, phase = 'Pending') =>
  aPod(phase, { main }, { init: { 'kjob-code': unpacker }, status: { conditions: [is('PodScheduled', {}, 2)] } });

test.for([
  [10, { state: 'starting', message: '' }],
  [70, { state: 'stuck', nextStep: expect.stringContaining('--reattach') }],
])('code that is still missing after %i s', ([seconds, expected]) => {
  const message = 'MountVolume.SetUp failed for volume "v" : configmap "train-kjob-code-0123456789-1" not found';
  const events = [anEvent('pod', 'FailedMount', message, seconds)];
  expect(reportAfter({ pods: [podWith(INITIALIZING)], events, seconds })).toMatchObject(expected);
});

test('unpacking the code does not count as running the program', () => {
  const spec = { template: { spec: { initContainers: [{ name: 'kjob-code' }], containers: [{ name: 'main' }] } } };
  const { report, history } = assess(snapshotOf({ job: aJob({ spec }), pods: [podWith(running)] }), undefined, 0);
  expect([report.state, history.mayHaveStarted]).toEqual(['starting', false]);
});

test('a failure to unpack, or to pull the image for it, points to --helper-image', () => {
  const failure = exited(126, 20, { message: 'tar: write error: No space left on device' });
  expect(reportAfter({ job: failedJob(), pods: [podWith(failure, INITIALIZING, 'Failed')] })).toMatchObject({
    message: 'the code could not be unpacked: tar: write error: No space left on device',
    nextStep: expect.stringContaining('--helper-image'),
    exitCode: 126,
  });
  expect(reportAfter({ pods: [podWith(waiting('ErrImagePull', '401'))] }).nextStep).toContain('--helper-image');
});
