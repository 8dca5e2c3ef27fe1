import type { Cluster } from '../cluster/cluster.ts';
import type { Target } from '../kinds/kind.ts';
import { jobAsTarget } from '../kinds/kinds.ts';
import { labelOf, type TargetName } from '../kinds/name-form.ts';
import type { ParentKind } from '../kinds/parent-kind.ts';
import { isNamedAfterParent } from '../kinds/parent-kinds.ts';
import { verdictTimeOf, verdictOf } from '../objects/job.ts';
import { byCreation, nameOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { ownerOf } from '../objects/parent.ts';
import { Notifier } from '../support/notifier.ts';
import type { JobScope } from '../track/scope.ts';

/** The cluster's clock is known only to the second. */
const CLOCK_ERROR_MS = 1000;

export type AwaitOptions = {
  namespace: string;
  names: readonly TargetName[];
  selector: string | undefined;
  /** The kinds of parent that the selector matches too. */
  kinds?: readonly ParentKind[];
  /** `--next`: leaves out the Jobs that had ended at `startedAt`. */
  skipsEnded: boolean;
  /** When the command began, by this machine's clock. */
  startedAt: number;
  filter?: (job: Job) => boolean;
};

/** A name or a selector that has no Job yet. `label` is as it was given, and `text` is for messages. */
export type Absent = { label: string; text: string };

/** Decides which Jobs the names or the selector of `--await` and `--next` stand for, as a watch shows them. */
export class AwaitedJobs {
  readonly options: AwaitOptions;
  /** Notified when there is something to `take`, or a replacement. */
  readonly changed: Notifier;
  readonly #cluster: Cluster;
  readonly #byName = new Map<TargetName, Target & { jobs: Job[] }>();
  readonly #bySelector: Job[] = [];
  /** For a name that has its one Job, the latest other Job that it could stand for. */
  readonly #successors = new Map<TargetName, Target>();
  readonly #seenUids = new Set<string>();
  readonly #newNames = new Set<string>();
  #existingUids: ReadonlySet<string> | undefined;
  #untaken = new Map<string, Job>();

  constructor(cluster: Cluster, options: AwaitOptions) {
    this.#cluster = cluster;
    this.options = options;
    this.changed = new Notifier(cluster.clock);
  }

  /** What must be watched. */
  get scope(): JobScope {
    const { namespace, names, selector, kinds = [] } = this.options;
    const named = names.map(({ form: { parentKind, jobNames }, name }) =>
      jobNames(name)?.map((each): Job => ({ kind: parentKind?.kind, metadata: { namespace, name: each } })),
    );
    const canPoll = named.length > 0 && named.every((jobs) => jobs !== undefined);
    return {
      namespace,
      labelSelector: selector,
      jobs: canPoll ? named.flat() : undefined,
      kinds: canPoll ? [] : [...new Set([...kinds, ...names.flatMap(({ form }) => form.parentKind ?? [])])],
      includesUnnamed: true,
      mayBeReplaced: true,
    };
  }

  /** Those found so far, in the order of the names. */
  get targets(): Target[] {
    return [
      ...this.options.names.flatMap((name) => this.#byName.get(name) ?? []),
      ...this.#bySelector.map(jobAsTarget),
    ];
  }

  get targetsByName(): ReadonlyMap<TargetName, Target> {
    return this.#byName;
  }

  get absent(): Absent[] {
    const { names, selector } = this.options;
    if (selector !== undefined) {
      return this.#bySelector.length > 0 ? [] : [{ label: selector, text: `a Job that matches "${selector}"` }];
    }
    const describe = (each: TargetName): Absent =>
      each.form.describeChoice
        ? { label: labelOf(each), text: `a Job of ${labelOf(each)}` }
        : { label: each.name, text: labelOf(each) };
    return names.filter((name) => !this.#byName.has(name)).map(describe);
  }

  /** Whether a name that is no Job's so far could turn out to be a parent's. */
  mayBeParent(listed: readonly Job[]): boolean {
    const jobs = listed.filter((job) => !isNamedAfterParent(job));
    return this.options.names.some(({ form, name }) => form.isBare && !form.select(name, jobs));
  }

  /** Takes the first list. Returns the Jobs that `--next` leaves out. */
  begin(listed: readonly Job[]): Job[] {
    const { names, selector, skipsEnded, filter = () => true } = this.options;
    const jobs = listed.filter((job) => filter(job) && !this.#followsParentOf(job)).sort(byCreation);
    this.#existingUids = new Set(listed.map(uidOf));
    for (const job of listed) this.#seenUids.add(uidOf(job));
    const skipped = new Set(skipsEnded ? jobs.filter((job) => this.hadEnded(job)) : []);
    const eligible = jobs.filter((job) => !skipped.has(job));
    for (const each of names) this.#choose(each, each.form.select(each.name, eligible));
    if (selector !== undefined) for (const job of eligible) this.#add(job, this.#bySelector);
    if (selector !== undefined) return [...skipped];
    return names.flatMap(({ form, name }) => form.select(name, [...skipped])?.jobs ?? []);
  }

  /** Takes a Job that the watch has shown. Returns whether it is new since `begin`, and matches. */
  offer(job: Job): boolean {
    const { names, selector, filter } = this.options;
    if (!this.#existingUids || this.#seenUids.has(uidOf(job)) || filter?.(job) === false || this.#followsParentOf(job))
      return false;
    const matches = names.flatMap((each) => {
      const match = each.form.select(each.name, [job]);
      return match ? [{ each, match }] : [];
    });
    if (matches.length === 0 && selector === undefined) return false;
    this.#seenUids.add(uidOf(job));
    this.#newNames.add(nameOf(job));
    if (selector !== undefined) this.#add(job, this.#bySelector);
    for (const { each, match } of matches) {
      const chosen = this.#byName.get(each);
      if (!chosen) this.#choose(each, match);
      else if (chosen.kind.combineReports && chosen.kind === match.kind) this.#add(job, chosen.jobs);
      else this.#successors.set(each, match);
    }
    this.changed.notify();
    return true;
  }

  /** The Jobs that were found since the last call. */
  take(): Job[] {
    const jobs = [...this.#untaken.values()];
    this.#untaken = new Map();
    return jobs;
  }

  /** Whether the Job existed when the command began. */
  existed(job: Job): boolean {
    return this.#existingUids?.has(uidOf(job)) ?? false;
  }

  /** Whether it had ended, or was being deleted, when the command began. Connecting may have taken a while since. */
  hadEnded(job: Job): boolean {
    const { clock } = this.#cluster;
    const startedAt = this.#cluster.now() - (clock.now() - this.options.startedAt);
    if (!verdictOf(job)) return job.metadata?.deletionTimestamp !== undefined;
    return (verdictTimeOf(job) ?? 0) <= startedAt + CLOCK_ERROR_MS;
  }

  /** For a Job that was deleted. Returns whether a later one has taken its place. */
  replace(job: Job): boolean {
    for (const [each, successor] of this.#successors) {
      if (!this.#byName.get(each)?.jobs.includes(job)) continue;
      this.#successors.delete(each);
      this.#choose(each, successor);
      return true;
    }
    return this.#newNames.has(nameOf(job));
  }

  /** A selector may match a parent and its Jobs, and then the parent's verdict alone counts. */
  #followsParentOf(job: Job): boolean {
    const { selector, kinds = [] } = this.options;
    return selector !== undefined && kinds.some(({ kind }) => kind === ownerOf(job)?.kind);
  }

  #choose(name: TargetName, target: Target | undefined): void {
    if (!target) return;
    const jobs: Job[] = [];
    this.#byName.set(name, { ...target, jobs });
    for (const job of target.jobs) this.#add(job, jobs);
  }

  #add(job: Job, to: Job[]): void {
    to.push(job);
    this.#untaken.set(uidOf(job), job);
  }
}
