import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { userFilePath } from '../../src/config/find.ts';
import { aJob } from '../manifest/planning.ts';
import { test, USER_FILE } from './project.ts';

test("a flag beats the profile, the project's file and the user's, in that order", async ({ sandbox, project }) => {
  sandbox.write(USER_FILE, 'image: u\ncpu: 1\nenv: [A=u, B=u, C=u, D=u]\nprofiles: {big: {memory: 1Gi, workdir: /u}}');
  project.write('.kjob.yaml', 'image: p\nenv: [B=p, C=p, D=p]\nprofiles: {big: {env: [C=big, D=big], memory: 2Gi}}');
  const { container, env, stderr } = await project.plan('--profile=big -e D=flag --cpu=2');
  expect(env).toMatchObject({ A: 'u', B: 'p', C: 'big', D: 'flag' });
  expect(container).toMatchObject({
    image: 'p',
    workingDir: '/u',
    resources: { requests: { cpu: '2', memory: '2Gi' } },
  });
  expect(stderr.split('\n')[0]).toBe(
    `kjob: ~/${USER_FILE} sets env; .kjob.yaml sets image and env; profile big in ~/${USER_FILE} sets workdir; profile big in .kjob.yaml sets env and memory`,
  );
});

test('a later layer wins for a variable, whichever flags set it', async ({ sandbox, project }) => {
  sandbox.write(USER_FILE, 'env: [A=user, B=user, C=user]\nsecret-env: [D=user]\nmatrix: ["E=1,2"]');
  project.write('.kjob.yaml', 'image: i\nenv-file: vars\nenv: [F=project]');
  project.write('vars', 'A=file\nF=file');
  project.write('mine', 'B=mine');
  const { env, jobs } = await project.plan('--env-file=mine --secret-env=C=s -e D=flag -e E=3');
  expect(env).toMatchObject({ A: 'file', B: 'mine', C: { secretKeyRef: {} }, D: 'flag', E: '3', F: 'project' });
  expect(jobs).toHaveLength(1);
});

test('a later layer wins for a path or a resource, and other items add up', async ({ project }) => {
  project.write(
    '.kjob.yaml',
    'image: i\nmount: [pvc/a:/data/, pvc/b:/b, cm/c:/c]\nrequest: cpu=1,x.io/y=1\ntoleration: [t]',
  );
  project.write('f', 'text');
  const { pod, container } = await project.plan(
    '--mount=pvc/z:/data --upload=f:/c --cpu=4 --toleration=t --toleration=u',
  );
  expect(pod.volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])).toEqual(['b', 'z']);
  expect(container.resources.requests).toEqual({ cpu: '4', 'x.io/y': '1' });
  expect(pod.tolerations.map(({ key }) => key)).toEqual(['t', 'u']);
});

test('a switch is turned off by a flag, and any key is cleared by null', async ({ project }) => {
  project.write(
    '.kjob.yaml',
    'image: i\nrestricted: yes\nqueue: q\nenv: [A=1]\nprofiles:\n  bare:\n    queue:\n    env: null',
  );
  expect((await project.plan()).container.securityContext).toBeDefined();
  const { container, spec, env } = await project.plan('--restricted=false --profile=bare');
  expect([container.securityContext, spec.suspend, env.A]).toEqual([undefined, undefined, undefined]);
});

test.for([
  ['rm: true', '--detach', 'rm is left out because of --detach'],
  ['detach: true', '--rm', 'detach is left out because of --rm'],
  ['rm: true', 'job --reattach', 'rm is left out because of --reattach'],
  ['array: 4\nparallelism: 2', '--nodes=2', 'array is left out because of --nodes; parallelism is left out'],
  ['retries: 2', '--no-rerun', 'retries is left out because of --no-rerun'],
  ['reattach: true', '', 'reattach does not apply to this run'],
  ['replace: true', '', 'replace does not apply to this run'],
  ['replace: true', 'job --reattach', 'replace is left out because of --reattach'],
  ['result-via: sidecar', '', 'result-via does not apply to this run'],
])('%j gives way to "%s"', async ([text, line, note], { sandbox, project }) => {
  sandbox.write(USER_FILE, `image: i\n${text}`);
  expect((await project.plan(line)).stderr).toContain(`sets image; ${note}`);
});

test('a conflict within one layer is an error, and a queue is never left out', async ({ project }) => {
  project.write('.kjob.yaml', 'image: i\nqueue: q\nprofiles:\n  odd:\n    rm: true\n    detach: true');
  expect(await project.refusal('--profile=odd')).toContain('.kjob.yaml, line 5: --rm cannot go with --detach');
  expect(await project.refusal('--rm --detach')).toContain('error: --rm cannot go with --detach');
  expect(await project.refusal('--no-rerun')).toMatch(/sets image and queue\n.*--no-rerun cannot be used with --queue/);
});

test('a manifest gets defaults only with --profile, and --no-config reads nothing', async ({ project }) => {
  project.write('job.json', aJob());
  project.write('.kjob.yaml', 'image: new\nprofiles: {p: }');
  expect((await project.plan('-f job.json --profile=p')).container.image).toBe('new');
  expect(await project.refusal('--profile=q')).toContain('there is no profile "q" in .kjob.yaml. Use one of: p.');
  expect(await project.refusal('--profile=p --no-config')).toContain('--profile cannot go with --no-config');
  project.write('.kjob.yaml', '[broken');
  expect((await project.plan('-f job.json')).container.image).toBe('old');
  expect((await project.plan('--image=i --no-config')).stderr).not.toContain('.kjob.yaml');
});

test('the nearest file within the repository counts, and its paths are relative to it', async ({
  sandbox,
  project,
}) => {
  sandbox.write('.kjob.yaml', 'image: above');
  project.enter('a/b');
  expect(await project.refusal()).toContain('there is nothing to run');
  project.write('.kjob.yaml', 'image: root');
  project.write('a/.kjob.yaml', 'image: near\nupload: [.]\nworkdir: /w');
  const { container, stderr } = await project.plan();
  expect(container).toMatchObject({ image: 'near', volumeMounts: [{ mountPath: '/w' }] });
  expect(stderr).toContain('../.kjob.yaml sets image, upload and workdir');
  rmSync(join(project.dir, '.git'), { recursive: true });
  expect(await project.refusal()).toContain('there is nothing to run');
});

test('.kjob.yml is pointed out', async ({ project }) => {
  project.write('.kjob.yml', 'image: i');
  expect(await project.refusal()).toContain('.kjob.yml is not read; rename it to .kjob.yaml');
});

test.for([
  [{ HOME: '/h' }, 'darwin', '/h/.config/kjob/config.yaml'],
  [{ HOME: '/h', XDG_CONFIG_HOME: '/x' }, 'linux', '/x/kjob/config.yaml'],
  [{ HOME: '/h', XDG_CONFIG_HOME: '.' }, 'linux', '/h/.config/kjob/config.yaml'],
  [{ USERPROFILE: '/h', APPDATA: '/a' }, 'win32', '/a/kjob/config.yaml'],
  [{}, 'linux', undefined],
])("with %j on %s, the user's file is %s", ([env, platform, path]) => {
  expect(userFilePath({ env, platform })).toBe(path);
});
