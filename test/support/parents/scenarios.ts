import type { Addon } from '../addons.ts';
import { JOB_SET_SCENARIOS, TRAIN_JOB_SCENARIOS } from './ranks.ts';
import { RAY_JOB_SCENARIOS } from './ray.ts';
import type { ParentScenario } from './scenario.ts';

export type NamedScenario = ParentScenario & { name: string; resource: string; addon: Addon };

const named = (type: string, addon: Addon, scenarios: Record<string, ParentScenario>): NamedScenario[] =>
  Object.entries(scenarios).map(([name, scenario]) => ({
    ...scenario,
    name: `${type}-${name}`,
    resource: `${type}s`,
    addon,
  }));

export const PARENT_SCENARIOS = [
  ...named('jobset', 'jobset', JOB_SET_SCENARIOS),
  ...named('trainjob', 'trainer', TRAIN_JOB_SCENARIOS),
  ...named('rayjob', 'ray', RAY_JOB_SCENARIOS),
];
