// Makes plans from command lines, with files in a temporary folder and a cluster that is a list of objects.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { parseArgs } from 'node:util';
import { onTestFinished } from 'vitest';
import { loadPlan } from '../../src/input/load-plan.ts';
import { noSubmitFlags, SUBMIT_FLAGS } from '../../src/manifest/flags.ts';
import { explain, UserError } from '../../src/support/errors.ts';

const OPTIONS = Object.fromEntries(
  Object.entries(SUBMIT_FLAGS).map(([name, { kind, short }]) => [
    name,
    { type: kind === 'switch' ? 'boolean' : 'string', multiple: kind === 'list', ...(short && { short }) },
  ]),
);

/** `line` is a list of arguments, or text that is split at spaces. The plan comes back as it would be sent. */
export async function plan(line, options = {}) {
  return JSON.parse(JSON.stringify(await sharedPlan(line, options)));
}

/** `manifest` is given as `-f -`. */
export function sharedPlan(
  line,
  { manifest, stdin, env = {}, minor = 34, objects = [], workloads = [], ...rest } = {},
) {
  const argv = Array.isArray(line) ? line : line.split(' ').filter(Boolean);
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const args = [...(manifest === undefined ? [] : ['--filename=-']), ...argv.slice(0, end)];
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const input = stdin ?? (typeof manifest === 'string' ? manifest : JSON.stringify(manifest ?? null));
  const findObject = async (kind, name) => objects.find((one) => one.kind === kind && one.metadata.name === name);
  return loadPlan(
    { name: positionals[0], command: argv.slice(end + 1), flags: { ...noSubmitFlags(), ...values } },
    {
      host: {
        stdin: Readable.from([Buffer.from(input)]),
        env,
        platform: rest.platform ?? 'linux',
        signal: new AbortController().signal,
      },
      namespace: 'ml',
      namespaceIsExplicit: false,
      serverMinor: async () => minor,
      assignsUserIds: async () => false,
      findObject,
      configMapKeys: async (name) => Object.keys((await findObject('ConfigMap', name))?.data ?? {}),
      getObject: async (kind, name) =>
        (await findObject(kind, name)) ?? Promise.reject(new UserError(`no ${kind} ${name}`)),
      workloadsOf: async () => workloads,
      ...rest,
    },
  );
}

/** The first Job of a plan, with shortcuts to its parts. */
export async function planned(line, options) {
  const { jobs, notices } = await plan(line, options);
  return { ...partsOf(jobs[0]), notices };
}

/** The variables that every Job made from `--image` gets. */
export const DEFAULT_ENV = {
  PYTHONUNBUFFERED: '1',
  KJOB_NAME: { fieldRef: { fieldPath: "metadata.labels['job-name']" } },
};

export function partsOf({ job, owned, named }) {
  const pod = job.spec.template.spec;
  const [container] = pod.containers;
  const env = Object.fromEntries((container.env ?? []).map(({ name, value, valueFrom }) => [name, value ?? valueFrom]));
  return { job, owned, named, spec: job.spec, pod, container, env };
}

/** The text of the `UserError` that the plan is refused with. */
export async function refusal(line, options) {
  const error = await sharedPlan(line, options).then(
    () => new Error('it was not refused'),
    (cause) => cause,
  );
  if (error instanceof UserError) return explain(error);
  throw error;
}

export function aJob({ metadata, spec, podMetadata, pod, container, ...rest } = {}) {
  const containers = [{ name: 'main', image: 'old', ...container }];
  const template = { metadata: podMetadata, spec: { restartPolicy: 'Never', containers, ...pod } };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'job', ...metadata },
    spec: { template, ...spec },
    ...rest,
  };
}

/** What the server and the Job controller make of a Job. */
export function asStored(job, status = {}) {
  const { name } = job.metadata;
  const uid = `uid-of-${name}`;
  const labels = { 'controller-uid': uid, 'job-name': name };
  for (const [key, value] of Object.entries(labels)) labels[`batch.kubernetes.io/${key}`] = value;
  const stored = structuredClone(job);
  Object.assign(stored.metadata, { namespace: 'ml', uid, resourceVersion: '7', labels: job.metadata.labels ?? labels });
  stored.spec.selector = { matchLabels: { 'batch.kubernetes.io/controller-uid': uid } };
  const podMetadata = (stored.spec.template.metadata ??= {});
  podMetadata.labels = { ...podMetadata.labels, ...labels };
  return { ...stored, status };
}

/** A planned Job and its objects, as the cluster would hold them. */
export function asCreated({ job, owned }, status) {
  const ownerReferences = [{ kind: 'Job', uid: `uid-of-${job.metadata.name}` }];
  return [
    asStored(job, status),
    ...owned.map((one) => ({ ...one, metadata: { ...one.metadata, uid: 'u', ownerReferences } })),
  ];
}

/** Each file is its content, or its content and mode. Returns the folder. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'kjob-plan-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, file] of Object.entries(files)) {
    const [content, mode] = Array.isArray(file) ? file : [file, 0o644];
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode });
  }
  return folder;
}
