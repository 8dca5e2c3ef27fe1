import type { Host } from '../../support/host.ts';
import type { CopyProgress } from './progress.ts';
import type { RemoteShell } from './remote-shell.ts';

export type CopyOptions = {
  shell: RemoteShell;
  localPath: string;
  remotePath: string;
  /** Creates the folders above the destination. */
  makesPath: boolean;
  progress: CopyProgress;
  warn: (message: string) => void;
  host: Pick<Host, 'platform' | 'clock' | 'signal' | 'onExit'>;
};

export type CopySummary = { files: number; bytes: number; destination: string };
