import { parentKindOf } from '../../kinds/parent-kinds.ts';
import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import type { Manifest, ObjectMeta } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import { companionDifference } from '../companions.ts';
import type { Draft, CoreObject } from '../draft.ts';
import { isObject, type JsonObject } from '../json.ts';
import { randomName, identityOf, isObjectName, NAME_RULE, withRandomSuffix } from '../names.ts';
import type { ParentDraft } from '../parents.ts';
import { MAX_JOBS } from '../plan.ts';
import { wasRedacted } from '../redact.ts';
import { jobFromTemplate } from './cron-job.ts';
import { asResubmittable, foreignOwnerWarnings, isExported, userMetadata } from './exported.ts';
import { checkKind, isJobSource } from './kinds.ts';
import { checkObjectSize } from './object-size.ts';
import { asParentManifest } from './parent.ts';
import { asCoreObject, asCronJob, asDraftJob } from './schema.ts';

/** `origin` is the file and line, for errors. */
export type ManifestDocument<Value = unknown> = { value: Value; origin: string };
export type JobSource = { drafts: Draft[]; parents?: ParentDraft[]; companions: CoreObject[]; notices: string[] };
type NameOptions = { name: string | undefined; namespace: string; namespaceIsExplicit: boolean };

/** Sorts the documents of manifests into Jobs and their companions, each with a name and a namespace. */
export function sourceFromDocuments(documents: ManifestDocument[], options: NameOptions): JobSource {
  const objects = documents.flatMap(flatten);
  const jobCount = objects.filter(({ value }) => isJobSource(value) || parentKindOf(value)).length;
  if (jobCount > MAX_JOBS) throw tooManyJobs();
  if (jobCount > 1 && options.name !== undefined) {
    throw new UserError(`the name "${options.name}" cannot be given to all ${jobCount} Jobs of the manifests`, {
      nextStep: 'Leave the name out, and each Job keeps its own.',
    });
  }

  const source: Required<JobSource> = { drafts: [], parents: [], companions: [], notices: [] };
  const seen = new Map<string, ManifestDocument<Manifest>>();
  for (const { value, origin } of objects) {
    checkKind(value, origin);
    checkObjectSize(value, origin);
    if (value.kind === 'CronJob')
      source.notices.push(`${origin}: the CronJob's template is run once, and the CronJob is not created`);
    const draft = isJobSource(value) ? draftOf(value, origin, options) : undefined;
    const parent = parentDraftOf(value, origin, options);
    const object = draft?.job ?? parent?.manifest ?? companionOf(value, origin, options);
    checkNames(object, origin);
    const first = seen.get(identityOf(object));
    // Several files may contain the same ConfigMap.
    if (first && !draft && !parent && !companionDifference(object, first.value)) continue;
    if (first) {
      throw new UserError(`${origin}: ${identityOf(object)} is already in ${first.origin}`, {
        nextStep: 'Rename or remove one of them.',
      });
    }
    seen.set(identityOf(object), { value: object, origin });
    if (draft) source.drafts.push(draft);
    else if (parent) source.parents.push(parent);
    else source.companions.push(object as CoreObject);
  }
  // The server checks a RoleBinding against the rules of its Role, so that must be created first.
  source.companions.sort((a, b) => Number(a.kind === 'RoleBinding') - Number(b.kind === 'RoleBinding'));
  const warnings = source.drafts.flatMap((draft) => foreignOwnerWarnings(draft, source.companions));
  return { ...source, notices: [...source.notices, ...warnings] };
}

export function tooManyJobs(): UserError {
  return new UserError(`the manifests hold more than ${MAX_JOBS} Jobs, which is the limit for one run`, {
    nextStep: 'Split them over several runs.',
  });
}

function flatten({ value, origin }: ManifestDocument): ManifestDocument<JsonObject>[] {
  if (value == null) return [];
  if (!isObject(value)) {
    throw new UserError(`${origin}: this is not a Kubernetes object`, {
      nextStep: 'A manifest is a mapping with apiVersion, kind, metadata and spec.',
    });
  }
  const { kind, apiVersion, items } = value;
  if (typeof kind !== 'string' || !kind.endsWith('List') || !Array.isArray(items ?? [])) return [{ value, origin }];
  // The API leaves the kind off the items of a JobList.
  const implied = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return ((items ?? []) as unknown[]).flatMap((item, index) =>
    flatten({ value: isObject(item) ? { ...implied, ...item } : item, origin: `${origin}, item ${index + 1}` }),
  );
}

function checkNames(object: Manifest, origin: string): void {
  for (const [field, name] of [
    ['name', nameOf(object)],
    ['namespace', namespaceOf(object)],
  ] as const) {
    if (isObjectName(name) || (field === 'name' && isRbacName(object))) continue;
    throw new UserError(`${origin}: "${name}" cannot be the ${field} of a ${object.kind}`, { nextStep: NAME_RULE });
  }
}

/** RBAC takes any name that can be a segment of a path, such as `app:reader`. */
function isRbacName(object: Manifest): boolean {
  return (object.kind === 'Role' || object.kind === 'RoleBinding') && !/^\.{0,2}$|[/%]/.test(nameOf(object));
}

function draftOf(value: JsonObject, origin: string, options: NameOptions): Draft {
  const cronJob = value.kind === 'CronJob' ? asCronJob(value, origin) : undefined;
  const written = cronJob ? jobFromTemplate(cronJob, origin) : asDraftJob(value, origin);
  const job = isExported(written) ? asResubmittable(written) : written;
  const { metadata, named } = identify(job, nameOf(cronJob ?? {}) || 'job', origin, options);
  return { job: { ...job, metadata }, owned: [], named };
}

function parentDraftOf(value: JsonObject, origin: string, options: NameOptions): ParentDraft | undefined {
  const kind = parentKindOf(value);
  if (!kind) return undefined;
  const manifest = asParentManifest(kind, value, origin);
  const { metadata, named } = identify(manifest, kind.kind, origin, options);
  return { kind, manifest: { ...manifest, metadata }, named };
}

/** The metadata with a name and a namespace. `hint` starts a name that must be made up. */
function identify(
  object: Manifest,
  hint: string,
  origin: string,
  options: NameOptions,
): { metadata: ObjectMeta; named: boolean } {
  const { generateName, ...metadata } = object.metadata ?? {};
  const given = options.name ?? metadata.name;
  const name = given || (generateName ? withRandomSuffix(generateName) : randomName(hint));
  return { metadata: { ...metadata, name, namespace: namespaceFor(object, origin, options) }, named: Boolean(given) };
}

function companionOf(value: JsonObject, origin: string, options: NameOptions): CoreObject {
  const { status: _status, ...rest } = value;
  const object = asCoreObject(rest, origin);
  if (wasRedacted(object)) {
    throw new UserError(`${origin}: the Secret comes from a dry run, which hid its values`, {
      nextStep: 'Fill them in.',
    });
  }
  const { generateName, ...metadata } = object.metadata?.uid ? userMetadata(object) : (object.metadata ?? {});
  const name = metadata.name || (generateName && withRandomSuffix(generateName));
  if (!name) throw new UserError(`${origin}: the ${object.kind} has no name`, { nextStep: 'Set metadata.name.' });
  return { ...object, metadata: { ...metadata, name, namespace: namespaceFor(object, origin, options) } };
}

function namespaceFor(object: Manifest, origin: string, { namespace, namespaceIsExplicit }: NameOptions): string {
  const own = namespaceOf(object);
  if (own && own !== namespace && namespaceIsExplicit) {
    throw new UserError(`${origin}: the ${object.kind} is in namespace "${own}", but -n says "${namespace}"`, {
      nextStep: 'Leave out -n, or the namespace in the manifest.',
    });
  }
  return own || namespace;
}
