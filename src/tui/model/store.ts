import type { JobEvent, OptionalSource } from '../../events/events.ts';
import type { QueueListing } from '../../queues/read.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import type { UsageSample } from '../../state/usage.ts';
import { type JobListing, listJobs, type ListingQuery } from '../list/listing.ts';

export type StatusMessage = { tone: 'info' | 'warning' | 'error'; text: string; time: number };
/** A listing, or why there is none. */
export type QueuesRead = { listing: QueueListing } | { problem: string };

const MAX_MESSAGES = 200;
const MESSAGE_DURATION_MS: Record<StatusMessage['tone'], number> = { info: 6000, warning: 15_000, error: 60_000 };
/** 100 minutes for a Job, and 5 for each of its pods, of which there may be thousands. */
const MAX_SAMPLES = 240;
export const MAX_POD_SAMPLES = 12;
const QUERY_FIELDS = ['group', 'filter', 'order', 'isReversed', 'isFolded', 'hidden'] as const;

/** What is known of the cluster. It lives outside React, so an event causes no render. The maps are by UID. */
export class Store {
  readonly jobs = new Map<string, JobReport>();
  /** Undefined for a Job whose log says nothing, or is being read. */
  readonly lastWords = new Map<string, string | undefined>();
  /** Oldest first. */
  readonly usage = new Map<string, UsageSample[]>();
  /** Each is `URL → PORT`, or empty until it listens. */
  readonly forwards = new Map<string, string>();
  readonly unreadable = new Set<OptionalSource>();
  readonly messages: StatusMessage[] = [];
  queues: QueuesRead | undefined;
  /** Counts the times that a Job took quota or gave it back. */
  quotaChanges = 0;
  lostContact: { since: number; message: string } | undefined;
  firstReportAt: number | undefined;
  #listing: { query: ListingQuery; value: JobListing } | undefined;

  apply(event: JobEvent, now: number): void {
    switch (event.type) {
      case 'report':
        this.firstReportAt ??= now;
        return this.#setReport(event.report.uid, event.report);
      case 'removed':
        return this.#setReport(event.job.uid ?? '', undefined);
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

  setQueues(read: QueuesRead): void {
    this.queues = read;
  }

  addSample(uid: string, sample: UsageSample): void {
    const samples = [...(this.usage.get(uid) ?? []), sample].slice(-MAX_SAMPLES);
    this.usage.set(
      uid,
      samples.map((each, index) => (index === samples.length - 1 - MAX_POD_SAMPLES ? { ...each, pods: [] } : each)),
    );
  }

  addMessage(message: StatusMessage): void {
    if (this.messages.push(message) > MAX_MESSAGES) this.messages.shift();
  }

  /** The latest message, until its time is up. */
  messageAt(now: number): StatusMessage | undefined {
    const message = this.messages.at(-1);
    return message && now - message.time <= MESSAGE_DURATION_MS[message.tone] ? message : undefined;
  }

  listing(query: ListingQuery): JobListing {
    const cached = this.#listing;
    if (cached && QUERY_FIELDS.every((name) => cached.query[name] === query[name])) return cached.value;
    this.#listing = { query, value: listJobs(this, query) };
    return this.#listing.value;
  }

  #setReport(uid: string, report: JobReport | undefined): void {
    if (holdsQuota(report) !== holdsQuota(this.jobs.get(uid))) this.quotaChanges++;
    if (report) this.jobs.set(uid, report);
    else for (const map of [this.jobs, this.lastWords]) map.delete(uid);
    this.#listing = undefined;
  }
}

const holdsQuota = (report: JobReport | undefined): boolean => !!report?.queue?.admitted && !isEnd(report.state);
