import { setImmediate } from 'node:timers/promises';
import type { Cluster } from '../../cluster/cluster.ts';
import { nullIfForbidden } from '../../cluster/errors.ts';
import { readJob } from '../../kinds/read-parents.ts';
import type { Plan, PlannedJob } from '../../manifest/plan.ts';
import { redacted } from '../../manifest/redact.ts';
import { typedNameOf } from '../../objects/job.ts';
import { nameOf } from '../../objects/kubernetes.ts';
import type { Manifest } from '../../objects/manifest.ts';
import { needsCreating } from '../../submit/companions.ts';
import { dryRunCreate } from '../../submit/create.ts';
import { decideReattach, type TakenNameOptions } from '../../submit/existing.ts';
import { holderText } from '../../submit/name-errors.ts';
import { checkNames, checkReattach, jobNameTaken } from '../../submit/names.ts';
import { checkQueues } from '../../submit/queue-check.ts';
import { withStates } from '../../submit/read-existing.ts';
import { jobsOfHolders, keyOf } from '../../submit/replace.ts';
import { checkSharedCode } from '../../submit/shared-code.ts';
import { untilAborted } from '../../support/abort.ts';
import { toJson } from '../../support/json.ts';
import { counted, printable } from '../../support/text.ts';
import { toYaml } from '../../yaml/write.ts';
import type { App } from '../app.ts';
import { nameOptionsOf, type RunFlags } from './checks.ts';

/** Output is written in pieces of this length, so a smaller dry run that the server refuses prints nothing. */
const BATCH_LENGTH = 4 * 2 ** 20;

type ObjectStream = AsyncIterable<Manifest> | Iterable<Manifest>;

/** Streams its output: each point of a sweep repeats the uploads, which can add up to gigabytes. */
export async function dryRun(app: App, cluster: Cluster, plan: Plan, flags: RunFlags): Promise<void> {
  const { console, signal } = app;
  const objects = flags['dry-run'] === 'server' ? storedObjects(app, cluster, plan, flags) : plannedObjects(plan);
  const files = (plan.codeFiles ?? []).map((path) => `${printable(path)}\n`);
  let batch =
    flags.output || files.length === 0
      ? ''
      : `--code would send ${counted(files.length, 'file')}:\n  ${files.join('  ')}`;
  for await (const text of flags.output === 'json' ? asJson(objects) : asText(objects, flags)) {
    batch += text;
    if (batch.length < BATCH_LENGTH) continue;
    // A file never asks the writer to wait, and Ctrl-C is noticed only in the event loop.
    await untilAborted(console.write(batch) ?? setImmediate(), signal);
    batch = '';
  }
  void console.write(batch);
}

function plannedObjects({ companions, jobs }: Plan): Manifest[] {
  return [...companions, ...jobs.flatMap(({ job, owned }) => [job, ...owned]), ...(jobs[0]?.shared ?? [])];
}

async function* storedObjects(
  { signal, console }: App,
  cluster: Cluster,
  plan: Plan,
  flags: RunFlags,
): AsyncGenerator<Manifest> {
  for (const notice of await checkQueues(cluster, plan, flags['no-rerun'], signal)) console.say(notice);
  const names = nameOptionsOf(flags);
  const { replaced, notices } = await checkNames(cluster, plan, names, signal);
  for (const notice of [...notices, ...replaced.map((each) => `${holderText(each)} would be replaced`)])
    console.say(notice);
  const freed = new Set(jobsOfHolders(replaced).map(keyOf));
  await checkSharedCode(cluster, plan, signal);
  for (const companion of plan.companions) {
    if (await needsCreating(cluster, companion, plan.companions, signal)) yield companion;
  }
  for (const planned of plan.jobs) {
    const { job, owned } = planned;
    const stored = (await dryRunCreate(cluster, job, signal)) ?? (freed.has(keyOf(job)) ? job : undefined);
    if (!stored && !names.reattach) throw await jobNameTaken(cluster, planned, names, signal);
    if (!stored) {
      console.say(`${typedNameOf(job)} exists, and would be ${await reattachOutcome(cluster, planned, names, signal)}`);
      continue;
    }
    yield { ...stored, metadata: { ...stored.metadata, managedFields: undefined } };
    for (const object of owned) yield (await dryRunCreate(cluster, object, signal)) ?? object;
  }
  yield* plan.jobs[0]?.shared ?? [];
}

async function reattachOutcome(
  cluster: Cluster,
  planned: PlannedJob,
  names: TakenNameOptions,
  signal: AbortSignal,
): Promise<string> {
  const job = await readJob(cluster, planned.job, signal).catch(nullIfForbidden);
  if (!job) return names.replaceFailed ? 'followed or replaced' : 'followed';
  const [existing] = await withStates(cluster, [job], signal);
  if (existing && decideReattach(planned.job, existing, names.replaceFailed) === 'replace') return 'replaced';
  await checkReattach(cluster, planned, job, names, signal);
  return 'followed';
}

async function* asText(objects: ObjectStream, flags: RunFlags): AsyncGenerator<string> {
  let separator = '';
  for await (const object of objects) {
    yield flags.output === 'yaml'
      ? separator + toYaml(redacted(object))
      : `${object.kind?.toLowerCase()}/${nameOf(object)} would be created (${flags['dry-run']} dry run)\n`;
    separator = '---\n';
  }
}

/** One object as it is, and any other number as a List. */
async function* asJson(objects: ObjectStream): AsyncGenerator<string> {
  const list = (items: Manifest[]): string => toJson({ apiVersion: 'v1', kind: 'List', items }, 2);
  const item = (object: Manifest): string => `    ${toJson(redacted(object), 2).trimEnd().replaceAll('\n', '\n    ')}`;
  const [opening, closing] = list([]).split('[]');
  let first: Manifest | undefined;
  let isList = false;
  for await (const object of objects) {
    if (first && !isList) yield `${opening}[\n${item(first)}`;
    isList = first !== undefined;
    first ??= object;
    if (isList) yield `,\n${item(object)}`;
  }
  if (isList) yield `\n  ]${closing}`;
  else yield first ? toJson(redacted(first), 2) : list([]);
}
