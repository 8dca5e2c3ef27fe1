import { byCreation, type Job } from '../objects/kubernetes.ts';
import { LATEST } from '../objects/job.ts';
import { MARK } from '../objects/marks.ts';
import { ownerOf } from '../objects/parent.ts';
import { UserError } from '../support/errors.ts';
import { jobAsTarget, parentOf } from './kinds.ts';
import type { NameForm } from './name-form.ts';
import { parentKindOf } from './parent-kinds.ts';

/** `@latest`: the newest Job, sweep or parent that this user submitted with kjob. */
export const latestForm: NameForm = {
  // The lookahead leaves "latest" as the name.
  prefix: /^@(?=latest$)/,
  label: () => LATEST,
  describeChoice: () => LATEST,
  isReadOnly: false,
  async find(_name, reader) {
    const [user, batchJobs, parents] = await Promise.all([
      reader.currentUser(),
      reader.listAll(),
      reader.listParents(),
    ]);
    // A controller may copy its object's annotations to the children.
    const jobs = [...batchJobs, ...parents].filter((job) => !parentKindOf(ownerOf(job) ?? {}));
    const newest = user && newestSubmission(jobs.filter((job) => annotation(job, MARK.submittedBy) === user));
    if (!newest) return undefined;
    const parent = parentOf(newest);
    if (!parent) return jobAsTarget(newest);
    return { ...parent, namespace: reader.namespace, jobs: await parent.kind.findJobs(parent.name, reader) };
  },
  // --await and --next refuse this form.
  select: () => undefined,
  jobNames: () => undefined,
  async notFound(_name, reader) {
    const { namespace } = reader;
    const user = await reader.currentUser();
    const problem = user
      ? `no Job in namespace ${namespace} was submitted with kjob by "${user}"`
      : 'neither the cluster nor a kubeconfig says who you are';
    return new UserError(`${LATEST} stands for nothing: ${problem}`, {
      nextStep: `Name one of those that exist: kubectl kjob list -n ${namespace}`,
    });
  },
};

const annotation = (job: Job, mark: typeof MARK.submittedBy | typeof MARK.submittedAt): string =>
  job.metadata?.annotations?.[mark] ?? '';

/** A sweep counts from the first Job that each run gave it, since `--max-active` adds the others much later. */
function newestSubmission(jobs: readonly Job[]): Job | undefined {
  const firstOfRun = new Map<string | Job, Job>();
  for (const job of jobs.toSorted(byCreation)) {
    const parent = parentOf(job);
    const run = parent ? `${parent.name} ${annotation(job, MARK.submittedAt)}` : job;
    if (!firstOfRun.has(run)) firstOfRun.set(run, job);
  }
  // The server's time has whole seconds. The client's, which may be wrong, only decides within one of them.
  const timeOf = (job: Job): string => `${job.metadata?.creationTimestamp} ${annotation(job, MARK.submittedAt)}`;
  return [...firstOfRun.values()].reduce<Job | undefined>(
    (newest, job) => (newest && timeOf(newest) > timeOf(job) ? newest : job),
    undefined,
  );
}
