import type { Cluster } from '../cluster/cluster.ts';
import { openLog, rereadPod, Silence, type LogQuery } from '../cluster/pod-log.ts';
import type { Pod } from '../objects/kubernetes.ts';
import { Bell, sleep } from '../support/async.ts';
import { instancesOf, type Instance } from './instances.ts';
import { KubeletError } from './patience.ts';

/** The kubelet ends a follow within a second of the container's end. */
const SILENCE_AFTER_END_MS = 3000;
/** The pod's status in the API trails the kubelet's own by about this much. */
const STATUS_LAG_MS = 300;

/** Where one run of a container is to be read, which changes as the container restarts and its pod goes. */
export class LogSource {
  /** Rings when there is no more to follow. */
  readonly settled = new Bell();
  readonly cluster: Cluster;
  instance: Instance;
  /** A time limit has passed, so a failure is not waited out. */
  isHurried = false;
  #pod: Pod;
  #isServed = true;
  #podIsGone = false;
  #isAbandoned = false;

  constructor(cluster: Cluster, pod: Pod, instance: Instance) {
    this.cluster = cluster;
    this.#pod = pod;
    this.instance = instance;
  }

  get hasEnded(): boolean {
    return this.instance.hasEnded || !this.#isServed || this.#podIsGone;
  }

  /** Whether the next read is the last: the container has ended, or nobody waits for it to. */
  get isFinal(): boolean {
    return this.hasEnded || this.#isAbandoned;
  }

  get podIsGoing(): boolean {
    return this.#podIsGone || this.#pod.metadata?.deletionTimestamp !== undefined;
  }

  get isServed(): boolean {
    return this.#isServed;
  }

  update(pod: Pod, isGone: boolean): void {
    const instance = instancesOf(pod).find(({ id }) => id === this.instance.id);
    this.#pod = pod;
    this.instance = instance ?? this.instance;
    this.#isServed = instance !== undefined;
    this.#podIsGone = isGone;
    if (this.hasEnded) this.settled.ring();
  }

  /** Has it read as far as it goes now, though the container may still run. */
  stopFollowing(): void {
    this.#isAbandoned = true;
    this.settled.ring();
  }

  async open(
    query: Pick<LogQuery, 'follow' | 'sinceTime' | 'tailLines'>,
    signal: AbortSignal,
  ): Promise<AsyncIterable<Buffer>> {
    const asked = this.instance;
    if (!this.#isServed && hasLaterRun(this.#pod, asked))
      throw new KubeletError('the node keeps only the last two runs');
    const isTooLong = (silentMs: number): boolean =>
      query.follow === true && this.hasEnded && silentMs >= SILENCE_AFTER_END_MS;
    const whole = { ...query, container: asked.container, previous: asked.isPrevious, timestamps: true };
    const chunks = await openLog(this.cluster, this.#pod, whole, signal, isTooLong);
    if (!asked.mayRestart || this.podIsGoing) return chunks;
    // The API finds a log by the container's name, so after a restart this may be the next run's.
    await sleep(STATUS_LAG_MS, signal);
    const pod = (await rereadPod(this.cluster, this.#pod, signal)) ?? this.#pod;
    if (!hasLaterRun(pod, asked) || (asked.isPrevious && isStillPrevious(pod, asked))) return chunks;
    this.update(pod, this.#podIsGone);
    throw new Silence();
  }
}

const hasLaterRun = (pod: Pod, { container, restart }: Instance): boolean =>
  instancesOf(pod).some((other) => other.container === container && other.restart > restart);

const isStillPrevious = (pod: Pod, { id }: Instance): boolean =>
  instancesOf(pod).some((other) => other.id === id && other.isPrevious);
