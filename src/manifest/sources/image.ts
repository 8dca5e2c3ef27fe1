import type { Draft } from '../draft.ts';
import { freshName } from '../names.ts';
import type { Settings } from '../settings/settings.ts';

/** The least Job, for the flags to fill in. */
export function draftFromImage({ name, image = '', container = 'main' }: Settings, namespace: string): Draft {
  const repository = image.split('@', 1)[0]?.split('/').at(-1)?.split(':', 1)[0] ?? '';
  return {
    job: {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: name ?? freshName(repository), namespace },
      spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: container, image }] } } },
    },
    owned: [],
    named: name !== undefined,
  };
}
