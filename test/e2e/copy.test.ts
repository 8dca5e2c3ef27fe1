import { randomBytes } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { treeOf } from '../streams/copy/pod.ts';
import { test } from '../support/fixtures.ts';
import { WIRES } from '../support/stage.ts';

test.for(WIRES)(
  'by %s, a folder goes through busybox and back, and a full volume keeps nothing',
  async (wire, { stage }) => {
    await stage.allowStreams();
    if (wire === 'WebSocket') await stage.relay.refuseSpdy();
    const pod = { volumes: [{ name: 'small', emptyDir: { medium: 'Memory', sizeLimit: '4Mi' } }] };
    const container = { volumeMounts: [{ name: 'small', mountPath: '/small' }] };
    await stage.create('jobs', stage.job('sleep 999', { pod, container }));
    stage.write('run/model weights', randomBytes(9e6));
    stage.write(`run/-a/it's "new"\nline\\ ${'é'.repeat(99)}`, 'text');
    symlinkSync('/absent', `${stage.dir}/run/link`);

    await stage.kjob(['cp', 'run', 'job/job:/tmp']).expect({ code: 0 });
    await stage.kjob(['cp', 'job/job:/tmp/run', 'back']).expect({ code: 0, stderr: /^kjob: copied 2 files/ });
    expect(treeOf(`${stage.dir}/back`)).toEqual(treeOf(`${stage.dir}/run`));

    await stage.kjob(['cp', 'run', 'job/job:/small']).expect({ code: 125, stderr: /the disk is full/ });
    await stage.kjob(['cp', 'job/job:/small', 'empty']).expect({ code: 0 });
    expect(treeOf(`${stage.dir}/empty`)).toEqual({});
  },
);
