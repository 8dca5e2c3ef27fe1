import type { Catalog } from '../cli/program.ts';
import type { App } from './app.ts';

/** Commands are loaded on demand, to keep start-up fast. */
export const CATALOG: Catalog<App> = {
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
