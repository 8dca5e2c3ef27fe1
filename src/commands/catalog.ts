import type { Command } from './command.ts';

type Entry = { group: string; load: () => Promise<{ default: unknown }> };

/** Each command is loaded when it is used, so that none pays for another at start-up. */
export const CATALOG: Readonly<Record<string, Entry>> = {
  run: { group: 'Run and follow', load: () => import('./run/command.ts') },
  watch: { group: 'Run and follow', load: () => import('./watch/command.ts') },
  wait: { group: 'Run and follow', load: () => import('./wait.ts') },
  logs: { group: 'Run and follow', load: () => import('./logs/command.ts') },
  status: { group: 'Inspect', load: () => import('./status.ts') },
  list: { group: 'Inspect', load: () => import('./list.ts') },
  result: { group: 'Inspect', load: () => import('./result.ts') },
  suspend: { group: 'Change', load: () => import('./suspend.ts') },
  resume: { group: 'Change', load: () => import('./resume.ts') },
  delete: { group: 'Change', load: () => import('./delete.ts') },
  doctor: { group: 'Set up', load: () => import('./doctor.ts') },
  completion: { group: 'Set up', load: () => import('./completion.ts') },
  version: { group: 'Set up', load: () => import('./version.ts') },
};

export async function loadCommand(name: string): Promise<Command | undefined> {
  const entry = Object.hasOwn(CATALOG, name) ? CATALOG[name] : undefined;
  return (await entry?.load())?.default as Command | undefined;
}

export type NamedCommand = { name: string; group: string; command: Command };

export function loadAllCommands(): Promise<NamedCommand[]> {
  return Promise.all(
    Object.entries(CATALOG).map(async ([name, { group, load }]) => ({
      name,
      group,
      command: (await load()).default as Command,
    })),
  );
}
