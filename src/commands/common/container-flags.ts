import type { ContainerChoice } from '../../streams/container-choice.ts';
import type { FlagTable, FlagValues } from '../../support/flags.ts';
import { parseInteger } from './flags.ts';

const group = 'Which pod';

// prettier-ignore
export const CONTAINER_FLAGS = {
  index: { kind: 'text', value: 'N', group, describe: 'This index of an array, or point of a sweep; by default the lowest that runs' },
  container: { kind: 'text', short: 'c', value: 'NAME', group, describe: 'This container, and not the main one' },
} as const satisfies FlagTable;

export function containerChoiceOf({ index, container }: FlagValues<typeof CONTAINER_FLAGS>): ContainerChoice {
  return { index: index === undefined ? undefined : parseInteger(index, 'index', 0), container };
}
