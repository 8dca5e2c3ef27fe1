import { quantityValue } from '../objects/quantity.ts';
import { listed } from '../support/text.ts';
import { rulesOutFlavor, type FlavorReason } from './flavor-reasons.ts';

type Busy = Extract<FlavorReason, { kind: 'busy' }>;
/** A pod set's total request, by resource. */
type Requests = ReadonlyMap<string, string>;

const BYTES = /^(memory|ephemeral-storage|hugepages-.*)$/;
const BYTE_UNITS = Object.entries({ Ti: 2 ** 40, Gi: 2 ** 30, Mi: 2 ** 20, G: 1e9, M: 1e6, Ki: 2 ** 10, k: 1e3 });

/**
 * `needs 2 GPUs: a100 has 1 free; t4 is too small`, the flavors that can fit first. `requested` is what the Workload
 * says of the pod set, and is left out where other pod sets count towards Kueue's numbers.
 */
export function flavorText(reasons: readonly FlavorReason[], requested: Record<string, string> = {}): string {
  const requests = new Map(Object.entries(requested));
  const flavors = [...new Set(reasons.flatMap(({ flavor }) => flavor ?? []))].map((name) => {
    const own = reasons.filter(({ flavor }) => flavor === name);
    const lasting = own.filter(({ kind }) => kind !== 'busy');
    return { name, canFit: lasting.length === 0, shown: lasting.length > 0 ? lasting : own };
  });
  const unnamed = reasons.filter(({ flavor }) => flavor === undefined);
  const ordered = flavors.toSorted((a, b) => Number(b.canFit) - Number(a.canFit));
  const needs = new Map<string, string | undefined>();
  for (const reason of [...ordered.flatMap(({ shown }) => shown), ...unnamed]) {
    if (!('resource' in reason)) continue;
    const stated = reason.kind === 'tooSmall' ? reason.request : undefined;
    needs.set(reason.resource, requests.get(reason.resource) ?? needs.get(reason.resource) ?? stated);
  }
  // With one resource, the heading has named it.
  const amount = (resource: string, value: string): string => (needs.size > 1 ? amountText(resource, value) : value);
  const noneCanFit = !flavors.some(({ canFit }) => canFit);
  const clauses = [
    ...ordered.map(({ name, canFit, shown }) => {
      const busy = shown.filter((reason) => reason.kind === 'busy');
      return `${name} ${canFit ? busyText(busy, requests, amount) : unfitText(shown, noneCanFit, amount)}`;
    }),
    ...unnamed.map((reason) =>
      reason.kind === 'noQuota' ? `the queue has no quota for ${reason.resource}` : reason.text,
    ),
  ];
  const heading = listed([...needs].map(([resource, value]) => amountText(resource, value)));
  return `${heading && `needs ${heading}: `}${clauses.join('; ')}`;
}

type FormatAmount = (resource: string, value: string) => string;

function busyText(reasons: readonly Busy[], requests: Requests, amount: FormatAmount): string {
  const free = reasons.flatMap(({ resource, shortfall = '' }) => {
    const value = (quantityValue(requests.get(resource) ?? '') ?? NaN) - (quantityValue(shortfall) ?? NaN);
    return value >= 0 ? { resource, value } : [];
  });
  if (free.length === reasons.length) {
    if (free.every(({ value }) => value === 0)) return 'has no quota free';
    return `has ${listed(free.map(({ resource, value }) => amount(resource, formatQuantity(resource, value))))} free`;
  }
  const short = reasons.flatMap(({ resource, shortfall }) => (shortfall ? amount(resource, shortfall) : []));
  return short.length === reasons.length ? `is ${listed(short)} short of quota` : 'is at its borrowing limit';
}

function unfitText(reasons: readonly FlavorReason[], withCapacity: boolean, amount: FormatAmount): string {
  const mismatch = reasons.find((reason) => reason.kind === 'mismatch');
  if (mismatch) return mismatch.problem;
  if (!reasons.some((reason) => rulesOutFlavor(reason, 1))) return 'is too small for all pod sets together';
  const capacities = reasons.flatMap((reason) =>
    withCapacity && reason.kind === 'tooSmall' && reason.capacity ? amount(reason.resource, reason.capacity) : [],
  );
  return `is too small${capacities.length > 0 ? ` (its quota allows ${listed(capacities)})` : ''}`;
}

/** `2 GPUs`, `500m CPU`, `8Gi memory`. With no value, only the noun. */
export function amountText(resource: string, value: string | undefined): string {
  const noun = resource.endsWith('/gpu') ? 'GPU' : resource === 'cpu' ? 'CPU' : resource === 'pods' ? 'pod' : undefined;
  const isPlural = value !== '1' && !value?.endsWith('m');
  return [value, noun ? `${noun}${isPlural ? 's' : ''}` : resource].filter(Boolean).join(' ');
}

/** Exactly, as Kubernetes would write it. */
export function formatQuantity(resource: string, value: number): string {
  const thousandths = Math.round(value * 1000);
  if (!BYTES.test(resource)) return thousandths % 1000 === 0 ? String(thousandths / 1000) : `${thousandths}m`;
  const [unit, size] = BYTE_UNITS.find(([, bytes]) => value > 0 && value % bytes === 0) ?? ['', 1];
  return `${value / size}${unit}`;
}
