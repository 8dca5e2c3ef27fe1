import type { PodSpec } from '../../objects/manifest.ts';
import { MARK } from '../../objects/marks.ts';
import type { SubmitFlags } from '../flags.ts';
import { badValue, ifGiven, parseKey, parseLabelValue, parseObjectName, parsePair, parsePairs } from './values.ts';

type Toleration = NonNullable<PodSpec['tolerations']>[number];

export type Placement = {
  queue: string | undefined;
  priority: string | undefined;
  podPriority: string | undefined;
  serviceAccount: string | undefined;
  nodeSelector: Record<string, string>;
  tolerations: Toleration[];
  labels: Record<string, string>;
  annotations: Record<string, string>;
};

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

export function parsePlacement(flags: SubmitFlags): Placement {
  const name = (flag: 'queue' | 'priority' | 'pod-priority' | 'service-account'): string | undefined =>
    ifGiven(flags[flag], (text) => parseObjectName(text, flag));
  const labels = (flag: 'label' | 'node-selector'): Record<string, string> =>
    parsePairs(flags[flag], flag, (value) => parseLabelValue(value, flag));
  const annotations = flags.annotation.map((text) => parsePair(text, 'annotation'));
  for (const [key] of annotations) parseKey(key, 'annotation');
  return {
    queue: ifGiven(name('queue'), (text) => parseLabelValue(text, 'queue')),
    priority: ifGiven(name('priority'), (text) => parseLabelValue(text, 'priority')),
    podPriority: name('pod-priority'),
    serviceAccount: name('service-account'),
    nodeSelector: labels('node-selector'),
    tolerations: flags.toleration.map(parseToleration),
    labels: withoutReservedKeys(labels('label'), 'label'),
    annotations: withoutReservedKeys(Object.fromEntries(annotations), 'annotation'),
  };
}

/** The syntax is that of `kubectl taint`. */
function parseToleration(text: string): Toleration {
  const [, key = '', value, effectText] = /^([^=:]*)(?:=([^:]*))?(?::(.*))?$/s.exec(text) ?? [];
  const effect = EFFECTS.find((candidate) => candidate.toLowerCase() === effectText?.toLowerCase());
  if (effectText !== undefined && !effect) {
    throw badValue('toleration', text, 'has an unknown effect', `Use one of ${EFFECTS.join(', ')}.`);
  }
  return {
    key: parseKey(key, 'toleration'),
    ...(value === undefined
      ? { operator: 'Exists' }
      : { operator: 'Equal', value: parseLabelValue(value, 'toleration') }),
    ...(effect && { effect }),
  };
}

function withoutReservedKeys(map: Record<string, string>, flag: string): Record<string, string> {
  const mark = Object.values(MARK).find((key) => key in map);
  if (mark) throw badValue(flag, mark, 'is set by kjob itself', 'Choose another key.');
  return map;
}
