import type { JobEvent, OptionalSource } from '../../events/events.ts';
import type { JobReport } from '../../state/report.ts';
import { type Listing, listJobs, type Order } from './listing.ts';

export type Message = { tone: 'info' | 'warning' | 'error'; text: string; time: number };

const MOST_MESSAGES = 200;

/** What the engine has said so far. It lives outside React, so an event costs no render. */
export class Store {
  /** By UID. */
  readonly jobs = new Map<string, JobReport>();
  readonly unreadable = new Set<OptionalSource>();
  readonly messages: Message[] = [];
  lostContact: { since: number; message: string } | undefined;
  firstReportAt: number | undefined;
  #listing: { key: string; value: Listing } | undefined;

  take(event: JobEvent, now: number): void {
    switch (event.type) {
      case 'report':
        this.firstReportAt ??= now;
        this.jobs.set(event.report.uid, event.report);
        this.#listing = undefined;
        break;
      case 'removed':
        this.jobs.delete(event.job.uid ?? '');
        this.#listing = undefined;
        break;
      case 'access':
        this.unreadable[event.readable ? 'delete' : 'add'](event.source);
        break;
      case 'contact':
        this.lostContact = event.lost ? event : undefined;
        break;
      case 'notice':
      case 'error': {
        const text = event.job ? `${event.job.name}: ${event.message}` : event.message;
        this.say({ tone: event.type === 'error' ? 'error' : 'warning', text, time: now });
        break;
      }
      default:
    }
  }

  say(message: Message): void {
    if (this.messages.push(message) > MOST_MESSAGES) this.messages.shift();
  }

  listing(order: Order, filter: string, now: number): Listing {
    // The order depends on the time, since a failure stops being news.
    const key = `${Math.floor(now / 60_000)} ${order} ${filter}`;
    if (this.#listing?.key !== key) this.#listing = { key, value: listJobs(this.jobs.values(), order, filter, now) };
    return this.#listing.value;
  }
}
