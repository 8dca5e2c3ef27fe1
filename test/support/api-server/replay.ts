import { setTimeout as delay } from 'node:timers/promises';
import type { Json } from '../resources.ts';
import { type Change, containerRuns, type Trace } from '../traces.ts';
import { until } from '../until.ts';
import type { ApiServer } from './api-server.ts';
import { timeOf } from './container-log.ts';
import { CUSTOM_RESOURCES } from './discovery.ts';
import { ok } from './request.ts';

export type ReplayOptions = {
  /** Longer pauses are cut to this. The times inside the objects stay as far apart as they were recorded. */
  longestPauseMs?: number;
  /** Holds each change to one of the Job's pods until a client has opened the logs that the pod has so far. */
  waitsForLogReads?: boolean;
  /** Plays on the server's own clock, such as a fake one, in steps of this length. */
  tickMs?: number;
};

type Step = { at: number; take(): unknown };

/** Plays a trace into a server, moved to the present. */
export class Replay {
  /** The Job as it was recorded at its creation. */
  readonly job: Json;
  #server: ApiServer;
  #trace: Trace;
  #steps: Step[];
  #longestPauseMs: number;
  #waitsForLogReads: boolean;
  #tickMs: number | undefined;
  #annotations = {};

  /** Feeds the server all that came before the Job. The rest follows when a client creates it, or at `play`. */
  constructor(
    server: ApiServer,
    recorded: Trace,
    { longestPauseMs = Infinity, waitsForLogReads = false, tickMs }: ReplayOptions = {},
  ) {
    this.#server = server;
    this.#longestPauseMs = longestPauseMs;
    this.#waitsForLogReads = waitsForLogReads;
    this.#tickMs = tickMs;
    const resource = recorded.resource ?? 'jobs';
    server.serve(
      ...new Set(recorded.changes.map(({ kind }) => kind).filter((kind) => CUSTOM_RESOURCES.includes(kind))),
    );
    const trace = (this.#trace = movedBy(
      recorded,
      server.clock.now() - Date.parse(recorded.startedAt) - this.#creation(recorded).at,
    ));
    const creation = this.#creation(trace);
    this.job = creation.object;
    // Watches are not ordered against each other, so what the Job caused may have been seen before the Job.
    const isEarlier = (change: Change): boolean =>
      change.at < creation.at && !JSON.stringify(change).includes(this.job.metadata.uid);
    for (const queue of trace.localQueues) server.put('localqueues', queue);
    for (const change of trace.changes.filter(isEarlier)) this.#apply(change);
    const later = trace.changes.filter((change) => change !== creation && !isEarlier(change));
    this.#steps = [...this.#logSteps(), ...later.map((change) => this.#changeStep(change))].sort((a, b) => a.at - b.at);
    server.intercept(`create ${resource}`, ({ body, isDryRun }, { serve }) => {
      if (isDryRun || server.get(resource, body.metadata.name)) return serve();
      this.#annotations = body.metadata.annotations;
      void this.play();
      return ok(server.get(resource, trace.job), 201);
    });
  }

  /** Creates the Job at once, and resolves at the end of the trace. */
  async play(): Promise<void> {
    const creation = this.#creation(this.#trace);
    this.#apply(creation);
    let now = creation.at;
    for (const step of this.#steps) {
      if (step.at > now) now += await this.#pause(step.at - now);
      await step.take();
    }
  }

  /** Resolves to the time of the trace that has passed. */
  async #pause(ms: number): Promise<number> {
    if (this.#tickMs === undefined) return delay(Math.min(ms, this.#longestPauseMs), ms, { ref: false });
    const rounded = Math.ceil(ms / this.#tickMs) * this.#tickMs;
    await new Promise<void>((resolve) => this.#server.clock.setTimer(rounded, resolve));
    return rounded;
  }

  #creation({ job, resource = 'jobs', changes }: Trace): Change {
    const creation = changes.find(({ kind, object }) => kind === resource && object.metadata.name === job);
    if (!creation) throw new Error(`The trace lacks its Job, ${job}.`);
    return creation;
  }

  #logSteps(): Step[] {
    const start = Date.parse(this.#trace.startedAt);
    return this.#trace.logs.flatMap(({ pod, container, restart, lines }) =>
      lines.map((line) => ({
        at: timeOf(line) - start,
        take: () => this.#server.log(pod, container, restart).append(Buffer.from(`${line}\n`)),
      })),
    );
  }

  #changeStep(change: Change): Step {
    const take = async (): Promise<void> => {
      if (change.kind === 'pods' && this.#waitsForLogReads) await this.#awaitReader(change.object);
      this.#apply(change);
    };
    return { at: change.at, take };
  }

  /** Shorter pauses must not take a pod's logs away before a client had the time that it really had. */
  async #awaitReader({ metadata: { namespace, name, labels } }: Json): Promise<void> {
    if (labels['job-name'] !== this.#trace.job) return;
    const runs = containerRuns(this.#server.store('pods').get(namespace, name) ?? {});
    await until(() => runs.every(({ container, restart }) => this.#server.log(name, container, restart).wasOpened));
  }

  #apply({ kind, type, object }: Change): void {
    const { metadata } = object;
    if (metadata.uid === this.job.metadata.uid)
      metadata.annotations = { ...metadata.annotations, ...this.#annotations };
    if (type === 'DELETED') this.#server.remove(kind, object);
    else this.#server.put(kind, object);
  }
}

/** Moves every time by whole seconds, which leaves the fractions as they were written. */
function movedBy(trace: Trace, milliseconds: number): Trace {
  const shift = Math.floor(milliseconds / 1000) * 1000;
  const move = (time: string): string => new Date(Date.parse(`${time}Z`) + shift).toISOString().slice(0, time.length);
  return JSON.parse(JSON.stringify(trace).replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g, move));
}
