import { jobRefOf, type Cluster } from '../cluster/cluster.ts';
import { hasCode } from '../cluster/errors.ts';
import type { Ending } from '../events/ending.ts';
import { namespaceOf, type Job, type KubeObject } from '../objects/kubernetes.ts';
import { AbortScope } from '../support/abort.ts';
import { ignoreError, noteIgnored } from '../support/debug.ts';
import type { Tracker } from '../track/tracker.ts';

/** Deleting a namespace deletes its pods, its Jobs and its RoleBindings, and kjob may notice any of these first. */
const POSSIBLE_REASONS: Ending['reason'][] = ['Deleted', 'Vanished', 'PodDeleted', 'Error'];
const LOOKUP_TIMEOUT_MS = 3000;

type NamespaceState = 'active' | 'deleted' | 'accessLost';

/** Adds to an ending that the Job's namespace was deleted. The Job and its pods show no sign of that. */
export async function withNamespaceDeletion(
  ending: Ending,
  { cluster, directReads }: Tracker,
  job: Job,
  signal: AbortSignal,
): Promise<Ending> {
  if (!POSSIBLE_REASONS.includes(ending.reason) || ending.exitCodeSource === 'container') return ending;
  const name = namespaceOf(job);
  const scope = new AbortScope(signal);
  let result = ending;
  const lookup = directReads
    .run(() => namespaceStateOf(cluster, job, scope.signal))
    .then((state) => (result = withState(ending, state, name)))
    .catch(ignoreError(`get namespace/${name}`, scope.signal));
  await cluster.clock.waitAtMost(LOOKUP_TIMEOUT_MS, lookup);
  scope.close();
  return result;
}

function withState(ending: Ending, state: NamespaceState, name: string): Ending {
  if (state === 'active') return ending;
  if (state === 'accessLost') {
    return {
      ...ending,
      message: `${ending.message}; you have lost access to namespace ${name}, as happens when it is deleted`,
    };
  }
  const nextStep = 'Everything in it goes too. If the work is unfinished, run it in another.';
  return { ...ending, message: `${ending.message}; its namespace ${name} was deleted`, nextStep };
}

/** Few users may get their namespace. For the others, the only sign is that they may no longer get the Job. */
async function namespaceStateOf(cluster: Cluster, job: Job, signal: AbortSignal): Promise<NamespaceState> {
  const ref = { resource: 'namespaces', namespace: undefined, name: namespaceOf(job) };
  try {
    const namespace = await cluster.client.json<KubeObject>(await cluster.requestFor(ref, 'get', signal));
    return namespace.metadata?.deletionTimestamp ? 'deleted' : 'active';
  } catch (error) {
    if (hasCode(error, 404) && error.message.startsWith('namespaces ')) return 'deleted';
    if (!hasCode(error, 403)) throw error;
    noteIgnored(`get namespace/${ref.name}`, error);
  }
  try {
    await cluster.get(jobRefOf(job), signal, 'never');
    return 'active';
  } catch (error) {
    if (hasCode(error, 403)) return 'accessLost';
    throw error;
  }
}
