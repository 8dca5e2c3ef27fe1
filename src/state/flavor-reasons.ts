import { quantityValue } from '../objects/quantity.ts';

/** One reason that Kueue's flavor assigner gives. `text` is Kueue's own wording. */
export type FlavorReason = { text: string; flavor: string | undefined } & (
  | { kind: 'busy'; resource: string; shortfall: string | undefined }
  /** `capacity` includes all that the queue could borrow. Pod sets that came earlier may have used some of it. */
  | { kind: 'tooSmall'; resource: string; request: string | undefined; capacity: string | undefined }
  | { kind: 'mismatch'; problem: string }
  | { kind: 'noQuota'; resource: string }
  | { kind: 'unknown' }
);

export type PodSetReasons = { podSet: string; reasons: FlavorReason[] };

const POD_SET = /(?:^|; )couldn't assign flavors to pod set (\S+): /;
/** Kueue joins reasons with ", ", which also occurs inside them. These continue the reason before. */
const SEPARATOR = /, (?!\S+ more needed|previously considered|request > maximum)/;

const RESOURCE_IN_FLAVOR = String.raw`for (?<resource>\S+) in flavor (?<flavor>[^\s,]+)`;
const BUSY = [
  `insufficient unused quota (?:in cohort )?${RESOURCE_IN_FLAVOR}, (?<shortfall>\\S+) more needed`,
  // Kueue 0.9.0 says this also where only the current use is over the limit.
  `borrowing limit ${RESOURCE_IN_FLAVOR} exceeded`,
].map(whole);
const TOO_SMALL = [
  String.raw`, previously considered podsets requests \(\S+\) \+ current podset request \((?<request>\S+)\) > maximum capacity \((?<capacity>\S+)\)`,
  String.raw`, request > maximum capacity \((?<request>\S+) > (?<capacity>\S+)\)`,
  ' in ClusterQueue',
].map((ending) => whole(`insufficient quota ${RESOURCE_IN_FLAVOR}${ending}`));
const NO_QUOTA = /^resource (?<resource>\S+) unavailable in ClusterQueue$/;
const MISMATCHES: [pattern: RegExp, problem: string][] = [
  [/^untolerated taint &?\{(?:Key:)?([^\s,]+).* in flavor (?<flavor>\S+)$/, 'has the untolerated taint $1'],
  [/^flavor (?<flavor>\S+) doesn't match node affinity$/, 'does not match the node selector or affinity'],
  [/^Flavor "(?<flavor>\S+)" does not support TopologyAwareScheduling$/, 'has no topology'],
  [/^Flavor "(?<flavor>\S+)" supports only TopologyAwareScheduling$/, 'requires a topology request'],
  [/^Flavor "(?<flavor>\S+)" does not contain the requested level$/, 'lacks the requested topology level'],
];

/** Reads "couldn't assign flavors to pod set ...", as Kueue 0.9 to 0.19 word it. Empty for any other message. */
export function parseFlavorReasons(message: string): PodSetReasons[] {
  const [before, ...parts] = message.split(POD_SET);
  if (before !== '') return [];
  return parts.flatMap((podSet, index) =>
    index % 2 === 0 ? { podSet, reasons: (parts[index + 1] ?? '').split(SEPARATOR).map(parseReason) } : [],
  );
}

/** Whether no amount of waiting makes the flavor fit. `share` is the smallest part of the request that would do. */
export function rulesOutFlavor(reason: FlavorReason, share: number): boolean {
  if (reason.kind !== 'tooSmall') return reason.kind === 'mismatch';
  const [request, capacity] = [reason.request, reason.capacity].map((amount) => quantityValue(amount ?? ''));
  if (request === undefined || capacity === undefined) return share === 1;
  // The margin keeps a rounding error from ruling out an exact fit.
  return request * share > capacity * (1 + 1e-12);
}

function parseReason(text: string): FlavorReason {
  const busy = groupsOf(BUSY, text);
  if (busy?.resource)
    return { kind: 'busy', text, flavor: busy.flavor, resource: busy.resource, shortfall: busy.shortfall };
  const { flavor, resource, request, capacity } = groupsOf(TOO_SMALL, text) ?? {};
  if (resource) return { kind: 'tooSmall', text, flavor, resource, request, capacity };
  const lacking = groupsOf([NO_QUOTA], text)?.resource;
  if (lacking) return { kind: 'noQuota', text, flavor: undefined, resource: lacking };
  const [pattern, problem = ''] = MISMATCHES.find(([candidate]) => candidate.test(text)) ?? [];
  if (!pattern) return { kind: 'unknown', text, flavor: undefined };
  return { kind: 'mismatch', text, flavor: groupsOf([pattern], text)?.flavor, problem: text.replace(pattern, problem) };
}

type Groups = Partial<Record<'flavor' | 'resource' | 'shortfall' | 'request' | 'capacity', string>>;

function groupsOf(patterns: readonly RegExp[], text: string): Groups | undefined {
  return patterns.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
}

function whole(pattern: string): RegExp {
  return new RegExp(`^${pattern}$`);
}
