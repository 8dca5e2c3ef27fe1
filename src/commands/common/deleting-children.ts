import { belongsToParent, ownerText, parentThatNeeds } from '../../actions/children.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { withoutChildren } from '../../kinds/kinds.ts';
import { typedNameOf } from '../../objects/job.ts';
import type { Job } from '../../objects/kubernetes.ts';
import { queuedOwnerOf } from '../../objects/parent.ts';
import { Semaphore } from '../../support/semaphore.ts';
import { counted, listed } from '../../support/text.ts';
import type { App } from '../app.ts';

const MAX_PARALLEL_READS = 16;

/** The Jobs to delete. One that its parent would create again is an error where it was named, and otherwise skipped. */
export async function withoutNeededChildren(
  { console, signal }: App,
  cluster: Cluster,
  selected: readonly Job[],
  { areNamed }: { areNamed: boolean },
): Promise<Job[]> {
  const jobs = withoutChildren(selected);
  const reads = new Semaphore(MAX_PARALLEL_READS);
  const parents = await Promise.all(jobs.map((job) => reads.run(() => parentThatNeeds(cluster, job, signal))));
  if (areNamed) {
    for (const [index, job] of jobs.entries()) {
      const parent = parents[index];
      if (parent) throw belongsToParent(job, parent, 'delete');
    }
    for (const job of jobs) {
      const owner = queuedOwnerOf(job);
      if (owner?.controller) console.say(`${typedNameOf(job)} belongs to ${ownerText(owner)}, which is not deleted`);
    }
  }
  const needing = parents.flatMap((parent) => (parent ? ownerText(parent) : []));
  if (needing.length > 0) {
    console.say(
      `skipping ${counted(needing.length, 'Job')} that ${listed([...new Set(needing)])} would create again; delete that instead`,
    );
  }
  return jobs.filter((_, index) => !parents[index]);
}
