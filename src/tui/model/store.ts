import type { JobEvent, OptionalSource } from '../../events/events.ts';
import type { JobReport } from '../../state/report.ts';
import { type JobListing, listJobs, type SortOrder } from './listing.ts';

export type StatusMessage = { tone: 'info' | 'warning' | 'error'; text: string; time: number };

const MAX_MESSAGES = 200;
const MESSAGE_DURATION_MS: Record<StatusMessage['tone'], number> = { info: 6000, warning: 15_000, error: 60_000 };

/** The state built from the events so far. It lives outside React, so an event causes no render. */
export class Store {
  /** By UID. */
  readonly jobs = new Map<string, JobReport>();
  readonly unreadable = new Set<OptionalSource>();
  readonly messages: StatusMessage[] = [];
  lostContact: { since: number; message: string } | undefined;
  firstReportAt: number | undefined;
  #listing: { key: string; value: JobListing } | undefined;

  apply(event: JobEvent, now: number): void {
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
        this.addMessage({ tone: event.type === 'error' ? 'error' : 'warning', text, time: now });
        break;
      }
      default:
    }
  }

  addMessage(message: StatusMessage): void {
    if (this.messages.push(message) > MAX_MESSAGES) this.messages.shift();
  }

  /** The latest message, until its time is up. */
  messageAt(now: number): StatusMessage | undefined {
    const message = this.messages.at(-1);
    return message && now - message.time <= MESSAGE_DURATION_MS[message.tone] ? message : undefined;
  }

  /** Whether time alone has changed the message or the order of the list. */
  isOutdated(since: number, now: number): boolean {
    const validUntil = this.#listing?.value.validUntil ?? Infinity;
    return this.messageAt(since) !== this.messageAt(now) || (since <= validUntil && validUntil < now);
  }

  listing(order: SortOrder, filter: string, now: number): JobListing {
    const key = `${order} ${filter}`;
    if (this.#listing?.key !== key || this.#listing.value.validUntil < now) {
      this.#listing = { key, value: listJobs(this.jobs.values(), order, filter, now) };
    }
    return this.#listing.value;
  }
}
