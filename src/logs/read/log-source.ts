import type { Cluster } from '../../cluster/cluster.ts';
import { openLog, readLog, rereadPod, IdleTimeoutError, type LogQuery } from '../../cluster/pod-log.ts';
import { nameOf, timeOf, type Pod } from '../../objects/kubernetes.ts';
import { deletionRequestedAt } from '../../objects/pod.ts';
import { AbortScope } from '../../support/abort.ts';
import { Notifier } from '../../support/notifier.ts';
import { instancesOf, type Instance } from '../instances.ts';
import { isLogNotFound, KubeletError } from '../kubelet-error.ts';

/** The kubelet ends a follow within a second of the container's end. */
const MAX_SILENCE_AFTER_END_MS = 3000;
/** `finishedAt` has whole seconds, and the runtime gives a line its timestamp when it reads it. */
const LAST_LINE_LAG_MS = 2000;

const CLOCK_SKEW_MS = 1000;

export type LogRange = Pick<LogQuery, 'follow' | 'sinceTime' | 'tailLines' | 'limitBytes'>;

/** How to request the log of one container instance, which changes as the container restarts or its pod is deleted. */
export class LogSource {
  /** Notifies when `isFinal` becomes true. */
  readonly becameFinal: Notifier;
  readonly cluster: Cluster;
  #instance: Instance;
  #pod: Pod;
  #isInPodStatus = true;
  #isKnownPrevious = false;
  #isPodGone = false;
  #isFollowing = true;
  #retriesOutages = true;

  constructor(cluster: Cluster, pod: Pod, instance: Instance) {
    this.cluster = cluster;
    this.becameFinal = new Notifier(cluster.clock);
    this.#pod = pod;
    this.#instance = instance;
  }

  get instance(): Instance {
    return this.#instance;
  }

  /** As `pod/container`. */
  get name(): string {
    return `${nameOf(this.#pod)}/${this.#instance.container}`;
  }

  get reconnectTimeoutMs(): number {
    return this.#retriesOutages ? this.cluster.client.options.reconnectTimeoutMs : 0;
  }

  get hasEnded(): boolean {
    return this.#instance.hasEnded || this.#isKnownPrevious || !this.#isInPodStatus || this.#isPodGone;
  }

  /** Whether the next read is the last: the container has ended, or nobody waits for it to. */
  get isFinal(): boolean {
    return this.hasEnded || !this.#isFollowing;
  }

  /** Also while it is still terminating. */
  get isPodDeleted(): boolean {
    return this.#isPodGone || this.#pod.metadata?.deletionTimestamp !== undefined;
  }

  get isInPodStatus(): boolean {
    return this.#isInPodStatus;
  }

  /** In milliseconds on the cluster's clock, where that is known. */
  get endedAt(): number | undefined {
    return timeOf(this.#instance.finishedAt);
  }

  /** Whether the container had ended by then, in milliseconds on the cluster's clock. */
  hadEndedBy(time: number | undefined): boolean {
    const endedAt = this.endedAt ?? deletionRequestedAt(this.#pod) ?? 0;
    return this.isFinal && time !== undefined && time >= endedAt - CLOCK_SKEW_MS;
  }

  update(pod: Pod, isGone: boolean): void {
    const instance = instancesOf(pod).find(({ id }) => id === this.#instance.id);
    this.#pod = pod;
    this.#instance = instance ?? this.#instance;
    this.#isInPodStatus = instance !== undefined;
    this.#isPodGone = isGone;
    if (this.hasEnded) this.becameFinal.notify();
  }

  /** Makes the next read the last, though the container may still run. Without `retry`, a network error ends it. */
  stopFollowing({ retry }: { retry: boolean }): void {
    this.#isFollowing = false;
    this.#retriesOutages &&= retry;
    this.becameFinal.notify();
  }

  async open(
    query: LogRange,
    signal: AbortSignal,
    isStalled: (silentMs: number) => boolean = () => false,
  ): Promise<AsyncIterable<Buffer>> {
    const requested = this.#isKnownPrevious ? { ...this.#instance, isPrevious: true } : this.#instance;
    if (!this.#isInPodStatus && hasLaterInstance(this.#pod, requested))
      throw new KubeletError('the node keeps the logs of only the last two instances of a container');
    const isTooLong = (silentMs: number): boolean =>
      query.follow === true && (this.hasEnded ? silentMs >= MAX_SILENCE_AFTER_END_MS : isStalled(silentMs));
    const { follow, sinceTime, tailLines, limitBytes } = query;
    const { container, isPrevious: previous } = requested;
    const fullQuery = { follow, sinceTime, tailLines, limitBytes, container, previous, timestamps: true };
    const chunks = await openLog(this.cluster, this.#pod, fullQuery, signal, isTooLong);
    if (!requested.mayRestart || this.isPodDeleted || (await this.#isStillSameInstance(requested, signal)))
      return chunks;
    throw new IdleTimeoutError();
  }

  /** Reads the first bytes of a range, up to its limit or first newline. `openedAt` is when the response began. */
  async peek(
    range: LogRange & { limitBytes: number },
    signal: AbortSignal,
  ): Promise<{ bytes: Buffer; openedAt: number }> {
    const scope = new AbortScope(signal);
    try {
      const chunks = await this.open(range, scope.signal);
      const openedAt = this.cluster.now();
      let bytes = Buffer.alloc(0);
      for await (const chunk of chunks) {
        bytes = Buffer.concat([bytes, chunk.subarray(0, range.limitBytes - bytes.length)]);
        if (bytes.length === range.limitBytes || bytes.includes('\n')) break;
      }
      return { bytes, openedAt };
    } finally {
      scope.close();
    }
  }

  /** The API finds a log by the container's name, so after a restart the same request brings another instance's. */
  async #isStillSameInstance(requested: Instance, signal: AbortSignal): Promise<boolean> {
    const pod = (await rereadPod(this.cluster, this.#pod, signal)) ?? this.#pod;
    if (hasLaterInstance(pod, requested) && !(requested.isPrevious && isStillPrevious(pod, requested))) {
      this.update(pod, this.#isPodGone);
      return false;
    }
    this.#isKnownPrevious ||= !requested.isPrevious && (await this.#hasBecomePrevious(requested, signal));
    return requested.isPrevious || !this.#isKnownPrevious;
  }

  /** The pod's status lags behind the kubelet, which can be asked directly which instance is now the previous one. */
  async #hasBecomePrevious({ container, restart }: Instance, signal: AbortSignal): Promise<boolean> {
    const query = { container, previous: true, timestamps: true, tailLines: 1, limitBytes: 64 };
    const line = await readLog(this.cluster, this.#pod, query, signal).catch((error: unknown) => {
      if (!isLogNotFound(error)) throw error;
    });
    if (!line || restart === 0)
      return line !== undefined && (line.length === 0 || /^\d{4}-/.test(line.toString('latin1', 0, 5)));
    const previousEnd = instancesOf(this.#pod).find(
      (other) => other.container === container && other.restart === restart - 1,
    )?.finishedAt;
    return (
      (timeOf(line.toString('latin1', 0, line.indexOf(' '))) ?? 0) >
      (timeOf(previousEnd) ?? Infinity) + LAST_LINE_LAG_MS
    );
  }
}

const hasLaterInstance = (pod: Pod, { container, restart }: Instance): boolean =>
  instancesOf(pod).some((other) => other.container === container && other.restart > restart);

const isStillPrevious = (pod: Pod, { id }: Instance): boolean =>
  instancesOf(pod).some((other) => other.id === id && other.isPrevious);
