import * as fc from 'fast-check';
import { expect } from 'vitest';
import { loadInClusterConfig } from '../../src/connection/kubeconfig/in-cluster.ts';
import { loadKubeconfig } from '../../src/connection/kubeconfig/load.ts';
import { selectContext } from '../../src/connection/kubeconfig/select.ts';
import { explain, UserError } from '../../src/support/errors.ts';
import { toYaml } from '../../src/yaml/write.ts';
import { test } from '../support/fixtures.ts';
import { loopbackKubeconfig } from '../support/loopback.ts';
import { connectFrom, NO_FLAGS, writeKubeconfig } from './connecting.ts';

const select = (env, flags = {}, pod = undefined) =>
  selectContext(loadKubeconfig(flags.kubeconfig, { env, platform: 'linux' }), { ...NO_FLAGS, ...flags }, pod);

const name = fc.constantFrom('a', 'b');
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const randomName = fc.nat(999).map((number) => `w${number}`);
const named = (key, entry) =>
  fc.uniqueArray(fc.record({ name, [key]: entry }), { selector: (one) => one.name, maxLength: 2 });
const kubeconfigFile = fc.record({
  'current-context': fc.constantFrom('a', 'b', ''),
  contexts: named('context', fc.record({ cluster: name, user: name, namespace: fc.option(randomName, { freq: 2 }) })),
  clusters: named(
    'cluster',
    fc.record(
      {
        server: randomName.map((host) => `https://${host}.test`),
        'tls-server-name': randomName,
        'disable-compression': fc.boolean(),
      },
      { requiredKeys: ['server'] },
    ),
  ),
  users: named(
    'user',
    some({ token: randomName, as: randomName, 'as-groups': fc.array(randomName, { maxLength: 2 }) }),
  ),
});
const fileSet = fc.record({
  files: fc.array(fc.option(kubeconfigFile, { freq: 6 }), { minLength: 2, maxLength: 4 }),
  context: fc.constantFrom('', '', 'a', 'b'),
});

test('generated sets of files merge as they do in kubectl', async ({ sandbox }) => {
  let compared = 0;
  for (const { files, context } of await fc.sample(fileSet, { seed: 1, numRuns: 80 })) {
    const absent = (index) => [`${sandbox.dir}/absent`, '', sandbox.write('empty', '')][index % 3];
    const paths = files.map((file, index) => (file ? sandbox.write(`config${index}`, toYaml(file)) : absent(index)));
    const env = { KUBECONFIG: paths.join(':') };
    const view = sandbox.start('kubectl', ['config', 'view', '--minify', '--raw', '-ojson', `--context=${context}`], {
      env,
    });
    await view.ended;
    // Only `config view` minds a missing user; a request goes out without one.
    if (/cannot locate user/.test(view.stderr)) continue;
    if (view.code !== 0) {
      expect(() => select(env, { context })).toThrow(UserError);
      continue;
    }
    const { contexts, clusters, users } = JSON.parse(view.stdout);
    const [{ cluster }, { user }] = [clusters[0], users[0]];
    expect(select(env, { context })).toMatchObject({
      contextName: contexts[0].name,
      userName: users[0].name,
      namespace: contexts[0].context.namespace ?? 'default',
      cluster: {
        server: cluster.server,
        tlsServerName: cluster['tls-server-name'],
        disableCompression: cluster['disable-compression'] ?? false,
      },
      user: { token: user.token, as: user.as, asGroups: user['as-groups'] ?? [] },
    });
    compared++;
  }
  expect(compared).toBeGreaterThan(20);
});

test('paths are relative to the file that names them, and a bare command is left for PATH', ({ sandbox }) => {
  const user = (command) => ({ tokenFile: '../token', 'client-key': '/key', exec: { command } });
  const first = sandbox.write('a/config', {
    ...loopbackKubeconfig(1, '', { cluster: { 'certificate-authority': 'ca' } }),
    users: [],
  });
  const users = [
    { name: 'test', user: user('./login') },
    { name: 'bare', user: user('login') },
  ];
  const env = { KUBECONFIG: `${first}:${sandbox.write('b/config', { users })}` };
  expect(select(env)).toMatchObject({
    cluster: { authority: { file: `${sandbox.dir}/a/ca` } },
    user: { tokenFile: `${sandbox.dir}/token`, key: { file: '/key' }, exec: { command: `${sandbox.dir}/b/login` } },
  });
  expect(select(env, { user: 'bare' }).user.exec.command).toBe('login');
});

test('--kubeconfig wins over KUBECONFIG, and that over the home folder', ({ sandbox }) => {
  const at = (path, namespace) => sandbox.write(path, loopbackKubeconfig(1, '', { namespace }));
  at('.kube/config', 'home');
  const env = { HOME: sandbox.dir, KUBECONFIG: at('e', 'env') };
  const chosen = [select(env, { kubeconfig: at('f', 'flag') }), select(env), select({ ...env, KUBECONFIG: '' })];
  expect(chosen.map(({ namespace }) => namespace)).toEqual(['flag', 'env', 'home']);
});

test('the in-cluster config is used only when nothing else names a server', ({ sandbox }) => {
  for (const file of ['token', 'ca.crt', 'namespace']) sandbox.write(file, 'own\n');
  const pod = loadInClusterConfig({ KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '8443' }, sandbox.dir);
  expect(select(sandbox.env, { as: 'me' }, pod)).toMatchObject({
    namespace: 'own',
    cluster: { server: 'https://[::1]:8443', authority: { file: `${sandbox.dir}/ca.crt` } },
    user: { tokenFile: `${sandbox.dir}/token`, as: 'me' },
  });
  expect(select(sandbox.env, { server: 'https://other.test' }, pod).user.tokenFile).toBeUndefined();
  writeKubeconfig(sandbox, 1);
  expect(select(sandbox.env, {}, pod)).toMatchObject({ namespace: 'own', cluster: { server: 'https://127.0.0.1:1' } });
  expect(loadInClusterConfig({}, sandbox.dir)).toBeUndefined();
});

test.for([
  [{}, { context: 'prod' }, /context "prod" does not exist in .*Pick one for --context from: test/],
  [{}, { cluster: 'x' }, /cluster "x" does not exist/],
  [{}, { user: 'x' }, /user "x" does not exist/],
  [{}, { kubeconfig: 'absent' }, /cannot read the kubeconfig absent: it does not exist/],
  [{}, { kubeconfig: '/dev/zero' }, /larger than 32 MiB/],
  [{}, { server: 'ftp://me:secret@host' }, /the server "ftp:\/\/host" is not/],
  [{}, { 'as-group': ['g'] }, /Add --as USER/],
  [{}, { as: 'me', 'as-user-extra': ['k'] }, /"k" is not a pair/],
  [{}, { 'request-timeout': 'soon' }, /"soon" is not a duration/],
  [{ namespace: 2026 }, {}, /contexts\[0\].context.namespace has the wrong type. Write it as a quoted string/],
  [{ cluster: { server: '' } }, {}, /cluster "test" has no server/],
  [{ cluster: { 'insecure-skip-tls-verify': 'false' } }, {}, /true or false/],
  [{ cluster: { 'insecure-skip-tls-verify': true } }, {}, /authority is given together with insecure/],
  [{ cluster: { 'certificate-authority': 'ca' } }, {}, /both certificate-authority and certificate-authority-data/],
  [{ cluster: { 'certificate-authority-data': 'DATA+OMITTED' } }, {}, /is not PEM in base64/],
  [{ user: { tokenFile: 'absent' } }, {}, /cannot read the token file/],
  [{ user: { token: 'a', username: 'b' } }, {}, /both a token and a password/],
  [{ user: { 'auth-provider': { name: 'gcp' } } }, {}, /Use gke-gcloud-auth-plugin/],
])('%j is refused with its cause', async ([parts, flags, message], { sandbox }) => {
  writeKubeconfig(sandbox, 1, parts);
  expect(await connectFrom(sandbox, flags).catch(explain)).toMatch(message);
});

test.for([
  ['kind: Job', /holds a Job, not a kubeconfig/],
  ['just words', /is not a kubeconfig/],
  ['users:\n\t- name: a', /kubeconfig, line 2: a tab/],
  ['users: [{name: a}, {name: a}]', /two users named "a"/],
  ['contexts: [{name: a}]', /no current context. Pick one for --context from: a/],
])('the file %j is refused with its cause', async ([text, message], { sandbox }) => {
  sandbox.write('kubeconfig', text);
  expect(await connectFrom(sandbox).catch(explain)).toMatch(message);
});

test('any value in any field gives a connection or a UserError', async ({ sandbox }) => {
  const fields = ['server', 'extensions', 'exec', 'auth-provider', 'as-user-extra', 'as-groups', 'token', 'proxy-url'];
  const odd = fc.dictionary(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const property = fc.asyncProperty(odd, odd, async (cluster, user) => {
    writeKubeconfig(sandbox, 1, { cluster, user });
    const outcome = await connectFrom(sandbox).catch((error) => error);
    if (!outcome.transport) expect(outcome).toBeInstanceOf(UserError);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
