import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { redacted } from '../../src/manifest/redact.ts';
import { UserError } from '../../src/support/errors.ts';
import { aJob, asStored, plan, planned, refusal, sharedPlan } from './planning.ts';

const stream = (...objects) => objects.map((object) => `---\n${JSON.stringify(object)}\n`).join('');
const core = (kind, name, rest) => ({ apiVersion: 'v1', kind, metadata: { name }, ...rest });
const named = (name, namespace) => aJob({ metadata: { name, namespace } });
const withoutMark = (job) => ({ ...job, metadata: { ...job.metadata, annotations: undefined } });

test('a manifest goes to the server as written, unknown fields included', async () => {
  const manifest = aJob({
    metadata: { namespace: 'other' },
    spec: { backofLimit: 3 },
    container: { future: { a: [null] } },
    extra: 1,
  });
  expect(withoutMark((await planned('', { manifest })).job)).toEqual(manifest);
});

test('Jobs keep their order through Lists, and other objects become companions', async () => {
  const { kind: _kind, apiVersion: _version, ...bare } = named('c');
  const manifest = stream(
    named('b'),
    { apiVersion: 'v1', kind: 'List', items: [core('Secret', 's'), named('a')] },
    { apiVersion: 'batch/v1', kind: 'JobList', items: [bare] },
    core('ConfigMap', 'b'),
  );
  const { jobs, companions } = await plan('', { manifest });
  expect(jobs.map(({ job }) => `${job.kind}/${job.metadata.name}`)).toEqual(['Job/b', 'Job/a', 'Job/c']);
  expect(companions.map(({ metadata }) => metadata)).toEqual([
    { name: 's', namespace: 'ml' },
    { name: 'b', namespace: 'ml' },
  ]);
});

test('a saved Job loses what the cluster added', async () => {
  const ownerReferences = [{ kind: 'CronJob', uid: 'gone' }];
  const saved = asStored(aJob({ metadata: { ownerReferences, finalizers: ['x'] }, spec: { managedBy: 'x' } }), {
    failed: 1,
  });
  const clean = aJob({ metadata: { namespace: 'ml' }, podMetadata: {} });
  expect(withoutMark((await planned('', { manifest: saved })).job)).toEqual(clean);
  saved.metadata = { name: 'job' };
  expect(withoutMark((await planned('', { manifest: saved })).job)).toEqual(clean);
});

test('an equal companion in several documents is made once', async () => {
  const shared = core('ConfigMap', 'c', { data: { a: '1' } });
  expect((await plan('', { manifest: stream(shared, named('a'), shared, named('b')) })).companions).toHaveLength(1);
  const other = { ...shared, data: { a: '2' } };
  expect(await refusal('', { manifest: stream(shared, other, aJob()) })).toMatch(/ConfigMap "c" .* already in/);
});

test('a saved dry run plans the same, unless it hid a secret', async () => {
  const first = await plan('job --image=x --nodes=2 --queue=q --result=/out/r --result-via=sidecar -- echo $$');
  const [{ job, owned }] = first.jobs;
  expect(await plan('', { manifest: stream(job, ...owned) })).toEqual(first);
  const secret = redacted(core('Secret', 's', { stringData: { a: 'b' } }));
  expect(await refusal('', { manifest: stream(job, secret) })).toMatch(/comes from a dry run/);
});

test("a manifest's own selector stays", async () => {
  const spec = { manualSelector: true, selector: { matchLabels: { app: 'a' } } };
  expect((await planned('', { manifest: aJob({ spec }) })).spec).toMatchObject(spec);
});

test.each([
  ['', '# nothing\n', /no Job in stdin/],
  ['', stream(core('ConfigMap', 'c')), /no Job in stdin/],
  ['', 'just words\n', /stdin, line 1: this is not a Kubernetes object/],
  ['', stream(aJob(), core('Pod', 'p')), /stdin, line 4: .*kind "Pod"/],
  ['', stream({ ...aJob(), kind: 'Deployment' }), /"Deployment".*kubectl apply/],
  ['', stream({ ...aJob(), kind: 'CronJob' }), /CronJob has no containers.*spec.jobTemplate/],
  ['', stream({ apiVersion: 'crd.projectcalico.org/v1', kind: 'NetworkPolicy' }), /Use apiVersion networking.k8s.io/],
  ['', stream({ apiVersion: 'policy/v1/../../v1', kind: 'PodDisruptionBudget' }), /Use apiVersion policy/],
  [
    '',
    stream({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: 'a/b' } }),
    /cannot be the name/,
  ],
  ['', stream({ ...aJob(), kind: undefined }), /has no kind/],
  ['', stream({ ...aJob(), apiVersion: 'batch.volcano.sh/v1alpha1' }), /"batch.volcano.sh\/v1alpha1".*batch\/v1/],
  ['', stream(aJob(), aJob()), /line 4: Job "job" .* already in stdin, line 2/],
  ['', stream(aJob(), core('Secret', undefined)), /Secret has no name/],
  ['', stream(named('My Job')), /stdin, line 2: "My Job" cannot be the name of a Job/],
  ['', stream(named('a', '..')), /"\.\." cannot be the namespace/],
  ['mine', stream(named('a'), named('b')), /"mine" cannot be given to all 2 Jobs/],
  ['--matrix=A=1', stream(named('a'), named('b')), /made from one Job/],
  ['', stream(aJob({ pod: { containers: [] } })), /has no containers/],
  ['', stream(aJob({ container: { command: 'echo hi' } })), /containers\[0\].command must be a list, and is text/],
  ['', stream(aJob({ container: { env: [{ name: 'A', value: 1 }] } })), /env\[0\].value must be text.*quotes/],
  ['', stream(aJob(), core('Secret', 's', { stringData: { pin: 4711 } })), /stringData.pin must be text(?!.*4711)/],
  ['', 'kind: Job\n---\n'.repeat(10_001), /more than 10000 Jobs/],
  // The open bracket shows that these are counted before they are parsed.
  ['', `${'---\n{apiVersion: batch/v1, kind: Job}\n'.repeat(10_001)}[`, /more than 10000 Jobs/],
  ['', `items:\n${'  - apiVersion: batch/v1\n    kind: "Job" # mine\n'.repeat(10_001)}[`, /more than 10000 Jobs/],
  [
    '',
    `${'# kind: Job\n- kind: Job\n  name: owner\n- {"kind":"Job","metadata":{"annotations":{}}}\n'.repeat(10_001)}[`,
    /line 40005/,
  ],
  ['TOKEN=letmein', stream(aJob()), /^"TOKEN=…" cannot be the name/],
  ['', JSON.stringify({ kind: 'JobList', items: Array(10_001).fill({}) }), /more than 10000 Jobs/],
])('a bad manifest is refused (%#)', async (line, manifest, message) => {
  expect(await refusal(line, { manifest })).toMatch(message);
});

test('a namespace that conflicts with -n is refused', async () => {
  const options = { manifest: named('a', 'other'), namespaceIsExplicit: true };
  expect(await refusal('', options)).toMatch(/in namespace "other", but -n says "ml"/);
});

function pathsIn(value, path = []) {
  const children = typeof value === 'object' && value ? Object.entries(value) : [];
  return children.flatMap(([key, child]) => [[...path, key], ...pathsIn(child, [...path, key])]);
}

test('a field of any wrong type is planned or refused, and never a crash', async () => {
  const all =
    '-e A=1 --secret-env=S=1 --env-from=cm/c --cpu=1 --gpu=1 --mount=pvc/d:/d --shm-size=1Gi --toleration=t --node-selector=a=b';
  const more =
    '--queue=q --label=a=b --image-pull-secret=p --result=/d/r --result-via=sidecar --restricted --matrix=M=1,2';
  const { job } = await planned(`job --image=x ${all} ${more} --array=2 -- echo`);
  const paths = pathsIn(job);
  const shapes = fc.constantFrom('--array=2 --retries=1', '--nodes=2', '');
  const values = fc.oneof(
    fc.constantFrom(null, 1, 'x', true, [], {}, [null], [[]], [{}], { name: [] }),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...paths),
    values,
    shapes,
    fc.boolean(),
    async (path, value, shape, isExported) => {
      const manifest = isExported ? asStored(job) : structuredClone(job);
      path.slice(0, -1).reduce((parent, key) => parent[key], manifest)[path.at(-1)] = value;
      await sharedPlan(`${all} ${more} ${shape}`, { manifest }).catch((error) => {
        if (!(error instanceof UserError)) throw error;
      });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a saved Job that uses another's secrets is warned about, unless the file holds them", async () => {
  const job = aJob({ container: { envFrom: [{ secretRef: { name: 'old-kjob-env' } }] } });
  expect((await plan('', { manifest: job })).notices).toEqual([expect.stringMatching(/deleted with job\/old; --from/)]);
  expect((await plan('', { manifest: stream(job, core('Secret', 'old-kjob-env')) })).notices).toEqual([]);
});
