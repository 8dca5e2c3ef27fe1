import type { Cluster } from '../cluster/cluster.ts';
import { openLog, readLog, rereadPod, IdleTimeoutError, type LogQuery } from '../cluster/pod-log.ts';
import { timeOf, type Pod } from '../objects/kubernetes.ts';
import { deletionRequestedAt } from '../objects/pod.ts';
import { Notifier } from '../support/notifier.ts';
import type { Anchor } from './cursor.ts';
import { instancesOf, type Instance } from './instances.ts';
import { isRemoval, KubeletError } from './patience.ts';

/** The kubelet ends a follow within a second of the container's end. */
const SILENCE_AFTER_END_MS = 3000;
/** `finishedAt` has whole seconds, and a last line is stamped when it is read. */
const LAST_LINE_LAG_MS = 2000;

const CLOCK_SLACK_MS = 1000;

/** Where one run of a container is to be read, which changes as the container restarts and its pod goes. */
export class LogSource {
  /** Rings when there is no more to follow. */
  readonly settled: Notifier;
  readonly cluster: Cluster;
  instance: Instance;
  /** A time limit has passed, so a failure is not waited out. */
  isHurried = false;
  /** The container's run before this one, and the last line that was delivered of this. */
  earlier: LogSource | undefined;
  lastLine: Anchor | undefined;
  #pod: Pod;
  #isServed = true;
  #isKnownPrevious = false;
  #podIsGone = false;
  #isAbandoned = false;

  constructor(cluster: Cluster, pod: Pod, instance: Instance) {
    this.cluster = cluster;
    this.settled = new Notifier(cluster.clock);
    this.#pod = pod;
    this.instance = instance;
  }

  get hasEnded(): boolean {
    return this.instance.hasEnded || this.#isKnownPrevious || !this.#isServed || this.#podIsGone;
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

  /** Whether the container had ended by then, so that a stream which ended then was whole. */
  wasOverAt(time: number | undefined): boolean {
    const endedAt = timeOf(this.instance.finishedAt) ?? deletionRequestedAt(this.#pod) ?? 0;
    return time !== undefined && time >= endedAt - CLOCK_SLACK_MS;
  }

  update(pod: Pod, isGone: boolean): void {
    const instance = instancesOf(pod).find(({ id }) => id === this.instance.id);
    this.#pod = pod;
    this.instance = instance ?? this.instance;
    this.#isServed = instance !== undefined;
    this.#podIsGone = isGone;
    if (this.hasEnded) this.settled.notify();
  }

  /** Has it read as far as it goes now, though the container may still run. */
  stopFollowing(): void {
    this.#isAbandoned = true;
    this.settled.notify();
  }

  async open(
    query: Pick<LogQuery, 'follow' | 'sinceTime' | 'tailLines'>,
    signal: AbortSignal,
    isStranded: (silentMs: number) => boolean = () => false,
  ): Promise<AsyncIterable<Buffer>> {
    const asked = this.#isKnownPrevious ? { ...this.instance, isPrevious: true } : this.instance;
    if (!this.#isServed && hasLaterRun(this.#pod, asked))
      throw new KubeletError('the node keeps only the last two runs');
    const isTooLong = (silentMs: number): boolean =>
      query.follow === true && (this.hasEnded ? silentMs >= SILENCE_AFTER_END_MS : isStranded(silentMs));
    const whole = { ...query, container: asked.container, previous: asked.isPrevious, timestamps: true };
    const chunks = await openLog(this.cluster, this.#pod, whole, signal, isTooLong);
    if (!asked.mayRestart || this.podIsGoing || (await this.#isStillAt(asked, signal))) return chunks;
    throw new IdleTimeoutError();
  }

  /** The API finds a log by the container's name, so after a restart the same request brings another run's. */
  async #isStillAt(asked: Instance, signal: AbortSignal): Promise<boolean> {
    const pod = (await rereadPod(this.cluster, this.#pod, signal)) ?? this.#pod;
    if (hasLaterRun(pod, asked) && !(asked.isPrevious && isStillPrevious(pod, asked))) {
      this.update(pod, this.#podIsGone);
      return false;
    }
    this.#isKnownPrevious ||= !asked.isPrevious && (await this.#hasBecomePrevious(asked, signal));
    return asked.isPrevious || !this.#isKnownPrevious;
  }

  /** The pod's status trails the kubelet, which can be asked directly what it now takes for the run before. */
  async #hasBecomePrevious({ container, restart }: Instance, signal: AbortSignal): Promise<boolean> {
    const query = { container, previous: true, timestamps: true, tailLines: 1 };
    const line = await readLog(this.cluster, this.#pod, query, signal).catch((error: unknown) => {
      if (!isRemoval(error)) throw error;
    });
    if (!line || restart === 0)
      return line !== undefined && (line.length === 0 || /^\d{4}-/.test(line.toString('latin1', 0, 5)));
    const earlierEnd = instancesOf(this.#pod).find(
      (run) => run.container === container && run.restart === restart - 1,
    )?.finishedAt;
    return (
      (timeOf(line.toString('latin1', 0, line.indexOf(' '))) ?? 0) > (timeOf(earlierEnd) ?? Infinity) + LAST_LINE_LAG_MS
    );
  }
}

const hasLaterRun = (pod: Pod, { container, restart }: Instance): boolean =>
  instancesOf(pod).some((other) => other.container === container && other.restart > restart);

const isStillPrevious = (pod: Pod, { id }: Instance): boolean =>
  instancesOf(pod).some((other) => other.id === id && other.isPrevious);
