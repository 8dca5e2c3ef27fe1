import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { KUEUE } from '../support/resources.ts';
import { jsonOf } from '../support/schema.ts';
import { until } from '../support/until.ts';

const GPU = 'nvidia.com/gpu';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';

test("what queues says is free and can be borrowed is what Kueue admits, in both of Kueue's APIs", async ({
  stage,
}) => {
  stage.needs('kueue');
  const named = (name) => `${stage.namespace}-${name}`;
  const kueue = (kind, name, spec) => ({ apiVersion: 'kueue.x-k8s.io/v1beta2', kind, metadata: { name }, spec });
  const create = (kind, name, spec) =>
    stage.createGlobal(`${KUEUE}/${kind.toLowerCase()}s`, kueue(kind, named(name), spec));
  const clusterQueue = (name, cohort, a100) => {
    const flavors = [
      { name: named('t4'), resources: [{ name: GPU, nominalQuota: 20 }] },
      { name: named('a100'), resources: [{ name: GPU, ...a100 }] },
    ];
    const resourceGroups = [{ coveredResources: [GPU], flavors }];
    return create('ClusterQueue', name, { namespaceSelector: {}, cohortName: named(cohort), resourceGroups });
  };
  const nodeTaints = [{ key: 'reserved', value: 'ml', effect: 'NoSchedule' }];
  await create('ResourceFlavor', 'a100', { nodeLabels: { gpu: 'a100' }, nodeTaints });
  await create('ResourceFlavor', 't4', { nodeLabels: { gpu: 't4' } });
  for (const cohort of ['lab', 'other']) await create('Cohort', cohort, { parentName: named('top') });
  await clusterQueue('research', 'lab', { nominalQuota: 8, borrowingLimit: 5 });
  await clusterQueue('vision', 'lab', { nominalQuota: 4, lendingLimit: 1 });
  await clusterQueue('far', 'other', { nominalQuota: 2 });
  await stage.createGlobal('/api/v1/namespaces', { metadata: { name: named('b') } });
  const localQueue = kueue('LocalQueue', 'main', { clusterQueue: named('research') });
  for (const namespace of [stage.namespace, named('b')]) {
    await stage.cluster.api('POST', `${KUEUE}/namespaces/${namespace}/localqueues`, localQueue);
  }
  const pod = { nodeSelector: { gpu: 'a100' }, tolerations: [{ operator: 'Exists' }] };
  const container = { resources: { limits: { [GPU]: 2 } } };
  const theirs = stage.job('true', { labels: { 'kueue.x-k8s.io/queue-name': 'main' }, pod, container });
  await stage.cluster.api('POST', `/apis/batch/v1/namespaces/${named('b')}/jobs`, theirs);

  const submit = (name, gpus) =>
    stage.kjob(['run', name, `--image=${IMAGE}`, '--queue=main', `--gpu=${named('a100')}:${gpus}`, '-d']);
  await submit('ours', 5).expect({ code: 125, stderr: /you may not read resourceflavors/ });
  const { stdout } = await stage.kjob(['doctor', '-oyaml', '--with=queues']).expect({ code: 0 });
  const metadata = { name: stage.namespace };
  await stage.createGlobal(`${RBAC}/clusterroles`, { ...parseAllDocuments(stdout)[1].toJS(), metadata });
  const subjects = [{ kind: 'Group', name: `system:serviceaccounts:${stage.namespace}` }];
  await stage.createGlobal(`${RBAC}/clusterrolebindings`, {
    metadata,
    subjects,
    roleRef: { kind: 'ClusterRole', ...metadata },
  });

  const summary = async () => (await jsonOf('queues', stage.kjob(['queues', '-ojson']))).items[0];
  /** Waits until the a100s are used, free, borrowed and borrowable in these numbers, with so many Jobs pending. */
  const untilShown = (expected) =>
    until(async () => {
      const { resources, pending } = await summary();
      const { used, free, borrowed, borrowable } = resources[1] ?? {};
      return [used, free, borrowed, borrowable, pending].join(' ') === expected;
    });
  await untilShown('0 6 0 3 0');
  await submit('ours', 5).expect({ code: 0 });
  await untilShown('5 1 0 3 0');
  await submit('one-too-many', 5).expect({ code: 0 });
  await untilShown('5 1 0 3 1');
  await submit('fits', 4).expect({ code: 0 });
  await untilShown('9 0 3 0 1');

  const inBeta2 = await summary();
  const paths = [];
  await stage.relay.intercept((exchange) => {
    paths.push(exchange.url.pathname);
    const isDiscovery = exchange.url.pathname === '/apis/kueue.x-k8s.io';
    return exchange.pass(isDiscovery ? { editLine: (line) => line.replaceAll('v1beta2', 'v1alpha9') } : {});
  });
  expect(await summary()).toEqual(inBeta2);
  expect(paths).toContain('/apis/kueue.x-k8s.io/v1beta1/cohorts');
});
