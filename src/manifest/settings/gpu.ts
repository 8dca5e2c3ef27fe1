import { nameOf } from '../../objects/kubernetes.ts';
import type { ResourceFlavor } from '../../objects/resource-flavor.ts';
import { UserError } from '../../support/errors.ts';
import { isObjectName } from '../names.ts';
import type { Placement } from './placement.ts';
import { badValue, parseCount } from './values.ts';

/** `N`, or `TYPE:N` as in Slurm. */
export function parseGpu(text: string): { count: number; type?: string } {
  const [type = '', count, ...rest] = text.split(':');
  if (count === undefined && !/^[a-z]/i.test(text)) return { count: parseCount(text, 'gpu', 0) };
  if (rest.length === 0 && isObjectName(type) && /^0*[1-9]\d{0,8}$/.test(count ?? '')) {
    return { count: Number(count), type };
  }
  const example = /([a-z][-a-z0-9.]*)(?::0*([1-9]\d{0,8}))?$/.exec(text.slice(-300).toLowerCase());
  const nextStep = `Write it like --gpu=2, or --gpu=${example?.[1] ?? 'a100'}:${example?.[2] ?? 1} for a flavor from: kubectl kjob queues`;
  throw badValue('gpu', text, 'is neither a number nor TYPE:N with N from 1 up', nextStep);
}

/**
 * A Job cannot name a flavor. Kueue picks one whose node labels agree with the Job's selector, and whose taints the Job
 * tolerates. It adds the flavor's own tolerations at admission, which never happens outside a queue.
 */
export function placementOn(flavor: ResourceFlavor, given: Placement): Pick<Placement, 'nodeSelector' | 'tolerations'> {
  const { nodeLabels = {}, nodeTaints = [], tolerations = [] } = flavor.spec ?? {};
  if (Object.keys(nodeLabels).length === 0) {
    throw new UserError(`flavor "${nameOf(flavor)}" has no node labels, so a Job cannot ask for it`, {
      nextStep: 'Give --gpu only a number, and Kueue picks the flavor.',
    });
  }
  const [key, value] = Object.entries(nodeLabels).find(([k, v]) => (given.nodeSelector[k] ?? v) !== v) ?? [];
  if (key !== undefined) {
    const problem = `contradicts flavor "${nameOf(flavor)}" of --gpu, whose nodes have ${key}=${value}`;
    throw badValue('node-selector', `${key}=${given.nodeSelector[key]}`, problem, 'Leave one of them out.');
  }
  const forTaints = nodeTaints.map((taint) => ({ ...taint, operator: 'Equal' }));
  return {
    nodeSelector: { ...given.nodeSelector, ...nodeLabels },
    tolerations: [...given.tolerations, ...tolerations, ...forTaints].filter(
      (toleration, index, all) => all.findIndex((other) => isSameToleration(other, toleration)) === index,
    ),
  };
}

type TolerationFields = { key?: string; operator?: string; value?: string; effect?: string };

export function isSameToleration(a: TolerationFields, b: TolerationFields): boolean {
  const identity = ({ key, operator, value, effect }: TolerationFields): string =>
    JSON.stringify([key || '', operator || 'Equal', value || '', effect || '']);
  return identity(a) === identity(b);
}
