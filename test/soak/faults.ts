import type { Exchange } from '../support/exchange.ts';
import { failureStatus } from '../support/resources.ts';
import type { Stage } from '../support/stage.ts';
import { sleep } from '../support/until.ts';
import type { Random } from './random.ts';

type Faults = Record<string, () => unknown>;

/** Injects faults until `deadline`, and counts them by name. */
export class Saboteur {
  readonly counts: Record<string, number> = {};
  #deadline: number;
  #answered = new Set<string>();

  constructor(deadline: number) {
    this.#deadline = deadline;
  }

  /** Breaks all of a relay's connections every few seconds. */
  breakLinks({ relay }: Stage, random: Random): Promise<void> {
    const outage = async (): Promise<void> => {
      relay.refusing = true;
      relay.cut();
      await sleep(random.between(1, 6));
      relay.refusing = false;
    };
    const faults = { reset: () => relay.cut(), outage, 'silent link': () => relay.stall() };
    // A reset ends a silence, so some pauses are long enough for the client to have to notice it.
    return this.#repeat(faults, random, () => random.pick([2, 3, 5, 8, 13, 30]));
  }

  restartComponents(stage: Stage, random: Random): Promise<void> {
    const components = (['apiserver', 'kubelet', 'kueue'] as const).filter(
      (name) => name !== 'kueue' || stage.cluster.hasKueue,
    );
    const faults = components.map((name) => [`${name} restart`, () => stage.restart(name, random.between(0, 3))]);
    return this.#repeat(Object.fromEntries(faults), random, () => random.between(45, 90));
  }

  /** Spoils about one request in five, behind an HTTP/1.1 proxy. */
  spoilRequests({ relay }: Stage, random: Random): Promise<void> {
    return relay.intercept((exchange) => {
      // Only a refusal of what worked before can be told from a real one. Each log has one reader, so its path tells.
      const call = exchange.url.pathname;
      const workedBefore = this.#answered.delete(call);
      if (Date.now() < this.#deadline && random.between(1, exchange.isJobCreate ? 2 : 5) === 1) {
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

  async #repeat(faults: Faults, random: Random, pause: () => number): Promise<void> {
    for (let seconds = pause(); Date.now() + seconds * 1000 < this.#deadline; seconds = pause()) {
      await sleep(seconds);
      await this.#inject(faults, random);
    }
  }

  #inject(faults: Faults, random: Random): unknown {
    const [name, inject] = random.pick(Object.entries(faults));
    this.counts[name] = (this.counts[name] ?? 0) + 1;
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
