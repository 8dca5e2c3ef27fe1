import { hasCode } from '../cluster/errors.ts';
import { typedNameOf } from '../objects/job.ts';
import { nameOf, type Job } from '../objects/kubernetes.ts';
import { noteIgnored } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { jobForm } from './job-form.ts';
import type { Target } from './kind.ts';
import { jobAsTarget } from './kinds.ts';
import type { NameForm, NamespaceReader } from './name-form.ts';
import type { ParentKind } from './parent-kind.ts';
import { isNamedAfterParent, PARENT_KINDS } from './parent-kinds.ts';

/** `NAME`: a Job, else a sweep, else the only parent with that name. */
export const bareForm: NameForm = {
  ...jobForm,
  prefix: /^/,
  isBare: true,
  async find(name, reader) {
    const target = await jobForm.find(name, reader);
    if (target && !target.jobs.some(isNamedAfterParent)) return target;
    const parents = await Promise.all(PARENT_KINDS.map((kind) => getIfPossible(kind, name, reader)));
    return onlyParent(name, parents.flat()) ?? target;
  },
  select(name, candidates) {
    const jobs = candidates.filter((job) => !isNamedAfterParent(job));
    const parent = jobs.find((job) => job.parent && nameOf(job) === name);
    // The child must do where its parent cannot be read.
    return jobForm.select(name, jobs) ?? (parent ? jobAsTarget(parent) : jobForm.select(name, candidates));
  },
};

async function getIfPossible(kind: ParentKind, name: string, reader: NamespaceReader): Promise<Job | []> {
  try {
    return (await reader.getParent(kind, name)) ?? [];
  } catch (error) {
    if (!(error instanceof UserError) || !hasCode(error.cause, 403, 404)) throw error;
    return noteIgnored(`look for a ${kind.kind} named ${name}`, error) ?? [];
  }
}

function onlyParent(name: string, parents: readonly Job[]): Target | undefined {
  const topmost = parents.filter((parent) => !isNamedAfterParent(parent));
  const [first = parents[0], second] = topmost;
  if (!second) return first && jobAsTarget(first);
  throw new UserError(`"${name}" could mean ${listed(topmost.map(typedNameOf))}`, {
    nextStep: 'Write the one you mean.',
  });
}
