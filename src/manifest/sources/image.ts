import type { Draft } from '../draft.ts';
import { randomName } from '../names.ts';
import type { JobSettings } from '../settings/settings.ts';

/** A minimal Job, for the flags to fill in. */
export function draftFromImage({ name, image = '', container = 'main' }: JobSettings, namespace: string): Draft {
  const repository = image.split('@', 1)[0]?.split('/').at(-1)?.split(':', 1)[0] ?? '';
  return {
    job: {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: name ?? randomName(repository), namespace },
      spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: container, image }] } } },
    },
    owned: [],
    named: name !== undefined,
  };
}
