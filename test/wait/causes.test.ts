import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { test } from '../support/in-process.ts';

const NAMESPACE = (request) => request.path === '/api/v1/namespaces/ml';
const terminating = () => ({
  code: 200,
  body: { metadata: { name: 'ml', deletionTimestamp: '2026-01-31T09:00:00Z' } },
});
const forbidden = failWith(403, 'Forbidden');

test.for([
  ['is being deleted', terminating, false, /ended; its namespace ml was deleted/],
  ['is gone', failWith(404, 'NotFound', 'namespaces "ml" not found'), false, /its namespace ml was deleted/],
  ['is still there', () => ({ code: 200, body: {} }), false, /before it ended\n$/],
  ['may not be read', forbidden, false, /before it ended\n$/],
  ['has lost its RoleBindings', forbidden, true, /lost access to namespace ml/],
])('a Job is deleted, and its namespace %s', async ([, reply, losesAccess, stderr], { server, jobs, clock, kjob }) => {
  const job = jobs.add('train');
  jobs.start('train');
  server.intercept(NAMESPACE, (request, context) => {
    if (losesAccess) server.deny('get jobs');
    return reply(request, context);
  });
  const run = kjob('wait train');
  await clock.until(() => server.received('watch pods').length > 0);
  server.delete('jobs', job);
  await run.expect({ code: 143, stderr });
});

test('a namespace that is being deleted takes no new Job', async ({ server, kjob }) => {
  const why =
    'jobs.batch "a" is forbidden: unable to create new content in namespace ml because it is being terminated';
  server.intercept('create jobs', failWith(403, 'Forbidden', why));
  await kjob('run --image busybox').expect({ code: 125, stderr: /namespace "ml" is being deleted/ });
});

const RBAC =
  'jobs.batch "train" is forbidden: User "a" cannot get resource "jobs" in API group "batch" in the namespace "ml"';
const status = (message) => JSON.stringify({ kind: 'Status', reason: 'Forbidden', message });

test.for([
  ['text', 'Your IP address is not allowed\x1b[2J\n', /403: Your IP address is not allowed\. A proxy/],
  ['HTML', '<html><style>p {}</style><h1>Denied</h1>\n<p>Join the VPN</p></html>', /403: Denied Join the VPN\./],
  ['JSON', '{"error":"denied","error_description":"session has expired"}', /403: session has expired/],
  ['a Status', status('access request has expired'), /job\/train: access request has expired/],
  [
    "RBAC's words and more",
    status(`${RBAC}: requires container.jobs.get`),
    /may not get jobs in namespace ml: requires container/,
  ],
  ["RBAC's words", status(RBAC), /may not get jobs in namespace ml\. /],
  ['nothing', '', /may not get jobs in namespace ml\. /],
  ['a flood', 'x'.repeat(100_000), /403: x{150} … x{150}\. /],
])('the reason for a 403 is passed on: %s', async ([, body, stderr], { server, kjob }) => {
  server.intercept('get jobs', () => (response) => response.writeHead(403).end(body));
  await kjob('status train').expect({ code: 125, stderr });
});

function addEvent(server, involvedObject, reason, message) {
  server.put('events', { metadata: { name: `${involvedObject.name}.${reason}` }, involvedObject, reason, message });
}

test("run and status find a missing StorageClass in the claim's events", async ({ server, jobs, kjob }) => {
  jobs.add('train', { pod: { volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'data' } }] } });
  const conditions = [
    { type: 'PodScheduled', status: 'False', message: 'pod has unbound immediate PersistentVolumeClaims' },
  ];
  server.patch('pods', jobs.schedule('train'), {
    spec: { nodeName: null },
    status: { conditions, containerStatuses: null },
  });
  const claim = { kind: 'PersistentVolumeClaim', name: 'data', uid: 'data-uid' };
  addEvent(server, claim, 'ProvisioningFailed', 'storageclass.storage.k8s.io "fsat" not found');
  await kjob('status train').expect({ code: 0, stdout: /stuck[^]*"fsat" not found/ });
  await kjob('wait train').expect({ code: 126, stderr: /"fsat" not found/ });
});

test('wait and status read the events that tell of a kill by a probe, after the Job has ended', async ({
  server,
  jobs,
  kjob,
}) => {
  jobs.add('train', { container: { livenessProbe: { failureThreshold: 3 } } });
  jobs.finish('train', { exitCode: 143 });
  const { name, uid } = jobs.pod('train').metadata;
  addEvent(
    server,
    { kind: 'Pod', name, uid, fieldPath: 'spec.containers{main}' },
    'Killing',
    'Container main failed liveness probe',
  );
  await kjob('wait train').expect({ code: 143, stderr: /killed for failing its liveness probe/ });
  await kjob('status train').expect({ code: 0, stdout: /Why: .*killed for failing its liveness probe/ });
});

test('run gives up on pods that keep exhausting their node, and leaves the Job', async ({
  server,
  jobs,
  clock,
  kjob,
}) => {
  const run = kjob('run hog --image busybox');
  await clock.until(() => server.get('jobs', 'hog'));
  for (let attempt = 0; attempt < 3; attempt++) {
    const pod = jobs.start('hog');
    const containerStatuses = [{ ...pod.status.containerStatuses[0], state: { terminated: { exitCode: 137 } } }];
    const conditions = [{ type: 'DisruptionTarget', status: 'True', reason: 'TerminationByKubelet' }];
    const message = 'The node was low on resource: memory. ';
    server.patch('pods', pod, {
      status: { phase: 'Failed', reason: 'Evicted', message, conditions, containerStatuses },
    });
    await clock.until(
      () => run.stderr.includes(`pod hog-${attempt} ended: the node evicted`) || run.code !== undefined,
    );
  }
  await run.expect({ code: 126, stderr: /hog-1 ended[^]*cannot finish: its pods exhausted a node 3 times/ });
  expect(server.names('jobs')).toEqual(['hog']);
});
