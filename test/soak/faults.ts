import type { Exchange } from '../support/exchange.ts';
import { shellJob, URGENT } from '../support/jobs.ts';
import { failureStatus } from '../support/resources.ts';
import type { Stage } from '../support/stage.ts';
import { sleep } from '../support/until.ts';
import type { Random } from './random.ts';

type Faults = Record<string, () => unknown>;

const SLOW_LINK_BYTES_PER_SECOND = 400_000;
/** A restarted component refuses or drops requests for a while after it answers again. */
const RECOVERY_MS = 15_000;

/** Injects faults until `deadline`, and counts them by name. */
export class Saboteur {
  readonly counts: Record<string, number> = {};
  #deadline: number;
  #answered = new Set<string>();
  /** Until when each stage's streams may have been broken or slow. */
  #hitUntil = new Map<Stage | 'all', number>();

  constructor(deadline: number) {
    this.#deadline = deadline;
  }

  count(name: string): void {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }

  /** Whether a fault may have broken or slowed one of the stage's streams since that time. */
  hasHit(stage: Stage, since: number): boolean {
    return Math.max(this.#hitUntil.get(stage) ?? 0, this.#hitUntil.get('all') ?? 0) >= since;
  }

  /** Takes the whole quota of the stage's queue with a Job of higher priority. */
  preempt(stage: Stage, random: Random): Promise<void> {
    const job = shellJob('true', { labels: URGENT, spec: { ttlSecondsAfterFinished: 0 } });
    job.metadata = { generateName: 'urgent-', labels: URGENT };
    // The server or Kueue's webhook may be restarting.
    const preemption = (): Promise<unknown> => stage.create('jobs', job).catch(() => {});
    return this.#repeat({ preemption }, random, () => random.between(30, 60));
  }

  /** Breaks or slows all of a relay's connections every few seconds. */
  breakLinks(stage: Stage, random: Random): Promise<void> {
    const { relay } = stage;
    const slow = async (): Promise<void> => {
      relay.bytesPerSecond = SLOW_LINK_BYTES_PER_SECOND;
      await sleep(random.between(15, 35));
      relay.bytesPerSecond = Infinity;
    };
    const outage = async (): Promise<void> => {
      relay.refusing = true;
      relay.cut();
      await sleep(random.between(1, 6));
      relay.refusing = false;
    };
    const faults = { reset: () => relay.cut(), outage, 'silent link': () => relay.stall(), 'slow link': slow };
    // A reset ends a silence, so some pauses are long enough for the client to have to notice it.
    return this.#repeat(faults, random, () => random.pick([2, 3, 5, 8, 13, 30]), stage);
  }

  restartComponents(stage: Stage, random: Random): Promise<void> {
    const components = ['apiserver', 'kubelet', 'kueue'] as const;
    const faults = components.map((name) => [`${name} restart`, () => stage.restart(name, random.between(0, 3))]);
    return this.#repeat(Object.fromEntries(faults), random, () => random.between(45, 90), 'all');
  }

  /** Spoils about one request in five, behind an HTTP/1.1 proxy. */
  spoilRequests(stage: Stage, random: Random): Promise<void> {
    return stage.relay.intercept((exchange) => {
      // Only a refusal of what worked before can be told from a real one. Each log has one reader, so its path tells.
      const call = exchange.url.pathname;
      const workedBefore = this.#answered.delete(call);
      if (Date.now() < this.#deadline && random.between(1, exchange.isJobCreate ? 2 : 5) === 1) {
        this.#hitUntil.set(stage, Math.max(this.#hitUntil.get(stage) ?? 0, Date.now()));
        return this.#inject(requestFaults(exchange, random, workedBefore), random);
      }
      const { isLog, response } = exchange;
      response.on(
        'close',
        () => isLog && response.headersSent && response.statusCode === 200 && this.#answered.add(call),
      );
      return exchange.pass();
    });
  }

  async #repeat(faults: Faults, random: Random, pause: () => number, hits?: Stage | 'all'): Promise<void> {
    for (let seconds = pause(); Date.now() + seconds * 1000 < this.#deadline; seconds = pause()) {
      await sleep(seconds);
      if (hits) this.#hitUntil.set(hits, Infinity);
      await this.#inject(faults, random);
      if (hits) this.#hitUntil.set(hits, Date.now() + RECOVERY_MS);
    }
  }

  #inject(faults: Faults, random: Random): unknown {
    const [name, inject] = random.pick(Object.entries(faults));
    this.count(name);
    return inject();
  }
}

function requestFaults(exchange: Exchange, random: Random, workedBefore: boolean): Faults {
  const { response, isWatch, isLogFollow, isJobCreate } = exchange;
  const expired = `${JSON.stringify({ type: 'ERROR', object: failureStatus(410, 'Expired') })}\n`;
  const endEarly = (farewell = ''): unknown => exchange.pass({ endAfterSeconds: random.between(1, 4), farewell });
  return {
    '429': () => exchange.refuse(429, 'TooManyRequests', { 'retry-after': '1' }),
    '5xx': () =>
      response.writeHead(random.pick([500, 502, 503, 504]), { 'content-type': 'text/html' }).end('<h1>Sorry</h1>'),
    [isJobCreate ? 'lost reply to a create' : 'lost reply']: () => exchange.send().then(() => response.destroy()),
    ...(workedBefore && { 'passing 403': () => exchange.refuse(403, 'Forbidden') }),
    ...(isWatch && { '410': () => endEarly(expired) }),
    ...((isWatch || isLogFollow) && { 'early end': () => endEarly() }),
    ...(isLogFollow && {
      "kubelet's error text": () => endEarly('failed to create fsnotify watcher: too many open files'),
    }),
  };
}
