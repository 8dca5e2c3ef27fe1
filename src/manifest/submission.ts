import { createHash } from 'node:crypto';
import { codeMarkOf, logToMarkOf, maxRestartsOf } from '../objects/job.ts';
import type { KubeObject } from '../objects/kubernetes.ts';
import type { ContainerSpec, JobManifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { noteIgnored } from '../support/debug.ts';
import { isCodeChunk } from './code.ts';
import { allContainers, type Draft } from './draft.ts';
import { withoutUnpacking } from './edits/code.ts';
import { withoutImageDefaults } from './edits/image-defaults.ts';
import { withoutResult } from './edits/result.ts';
import { isObject, mapValues } from './json.ts';

/** A stored format: any change to the parts or their hashing needs a new version. */
const VERSION = 1;
const HASH_LENGTH = 16;
/** Longer JSON is replaced by its hash and cached, so an upload that a sweep's Jobs share is hashed once. */
const MAX_INLINE_LENGTH = 1024;

type SubmissionMark = { version: number; parts: Record<string, unknown> };
type CanonicalCache = WeakMap<object, string>;

/** Adds to each Job the hashes that `--reattach` compares. */
export function withSubmissionMarks(drafts: Draft[]): Draft[] {
  const cache: CanonicalCache = new WeakMap();
  return drafts.map((draft) => {
    const parts = mapValues(partsOf(draft), (part) => hashOf(part, cache));
    const { metadata } = draft.job;
    const annotations = { ...metadata.annotations, [MARK.submission]: JSON.stringify({ version: VERSION, parts }) };
    return { ...draft, job: { ...draft.job, metadata: { ...metadata, annotations } } };
  });
}

/** The same annotation for a parent, from a draft for each pod template and the `rest` of its spec. */
export function parentSubmissionMark(drafts: readonly Draft[], rest: object): Record<string, string> {
  const cache: CanonicalCache = new WeakMap();
  const all = [...drafts.map(partsOf), { 'other settings': rest } as Record<string, unknown>];
  const names = Object.assign({}, ...all) as Record<string, unknown>;
  const parts = Object.keys(names).map(
    (name) =>
      [
        name,
        hashOf(
          all.map((each) => each[name]),
          cache,
        ),
      ] as const,
  );
  return { [MARK.submission]: JSON.stringify({ version: VERSION, parts: Object.fromEntries(parts) }) };
}

/** `job` with the hashes of `marked`. */
export function withMarkOf(marked: JobManifest | undefined, job: JobManifest): JobManifest {
  const mark = marked?.metadata?.annotations?.[MARK.submission] ?? '';
  const annotations = { ...job.metadata?.annotations, [MARK.submission]: mark };
  return { ...job, metadata: { ...job.metadata, annotations } };
}

export const isSubmittedByKjob = (job: KubeObject): boolean => markOf(job) !== undefined;

/** The names of the parts that differ. Empty means that `existing` is the same submission. */
export function differences(planned: KubeObject, existing: KubeObject): string[] {
  const ours = markOf(planned)?.parts ?? {};
  const theirs = markOf(existing);
  if (!theirs) return ['origin (kjob did not submit it)'];
  if (theirs.version !== VERSION) return ['origin (another version of kjob submitted it)'];
  // An earlier release left a default `retries` out of a `--nodes` run, so the same command gave no such part.
  const isNewPart = (part: string): boolean => part === 'restarts' && !(part in theirs.parts);
  return Object.keys({ ...ours, ...theirs.parts }).filter(
    (part) => ours[part] !== theirs.parts[part] && !isNewPart(part),
  );
}

/** Omits labels, annotations, secret values, and what `--queue` and `--result` add. Users see the keys in messages. */
function partsOf({ job, owned }: Draft): Record<string, unknown> {
  const { template, suspend: _suspend, ...jobSpec } = job.spec;
  const { completions, parallelism, completionMode, backoffLimit, backoffLimitPerIndex, podFailurePolicy, ...jobRest } =
    jobSpec;
  const pod = withoutImageDefaults(withoutUnpacking(withoutResult(template.spec)));
  const { containers: _containers, initContainers, volumes, nodeSelector, tolerations, affinity, ...podRest } = pod;
  const containers = allContainers(pod).map(containerParts);
  const each = (part: keyof (typeof containers)[number]): unknown[] => containers.map((parts) => parts[part]);
  const configMaps = owned.filter((object) => object.kind === 'ConfigMap' && !isCodeChunk(object));
  const code = codeMarkOf(job)?.digest;
  const logTo = logToMarkOf(job);
  return {
    image: each('image'),
    command: each('command'),
    env: each('env'),
    resources: each('resources'),
    volumes: [volumes, each('volumeMounts')],
    uploads: configMaps.map(({ data, binaryData }) => [data, binaryData]),
    ...(code && { code }),
    ...(logTo && { '--log-to': logTo }),
    placement: [nodeSelector, tolerations, affinity],
    'number of pods': [completions, parallelism, completionMode],
    retries: [backoffLimit, backoffLimitPerIndex, podFailurePolicy],
    ...(maxRestartsOf(job) > 0 && { restarts: maxRestartsOf(job) }),
    'other settings': [jobRest, podRest, initContainers?.length ?? 0, each('rest')],
  };
}

function containerParts(
  container: ContainerSpec,
): Record<'image' | 'command' | 'env' | 'resources' | 'volumeMounts' | 'rest', unknown> {
  const { image, command, args, env, envFrom, resources, volumeMounts, ...rest } = container;
  const byName = Object.fromEntries((env ?? []).map((variable) => [variable.name ?? '', variable]));
  return { image, command: [command, args], env: [byName, envFrom], resources, volumeMounts, rest };
}

/** JSON with sorted keys, in which null, an empty list and an absent field are all the same. */
function canonical(value: unknown, cache: CanonicalCache): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  const known = cache.get(value);
  if (known) return known;
  let text: string;
  if (isObject(value)) {
    const fields = Object.keys(value)
      .sort()
      .map((key) => [JSON.stringify(key), canonical(value[key], cache)]);
    text = `{${fields
      .filter(([, field]) => field !== 'null')
      .map((field) => field.join(':'))
      .join()}}`;
  } else {
    const items = (value as unknown[]).map((item) => canonical(item, cache));
    text = items.length > 0 ? `[${items.join()}]` : 'null';
  }
  if (text.length > MAX_INLINE_LENGTH) cache.set(value, (text = sha256(text)));
  return text;
}

const hashOf = (part: unknown, cache: CanonicalCache): string => sha256(canonical(part, cache)).slice(0, HASH_LENGTH);

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

function markOf(job: KubeObject): SubmissionMark | undefined {
  const text = job.metadata?.annotations?.[MARK.submission];
  if (text === undefined) return undefined;
  try {
    const { version, parts } = JSON.parse(text) as SubmissionMark;
    return { version, parts: isObject(parts) ? parts : {} };
  } catch (error) {
    return noteIgnored(`parse the annotation ${MARK.submission}`, error);
  }
}
