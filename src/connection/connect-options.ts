import type { Host } from '../support/host.ts';

export type ConnectOptions = {
  host: Host;
  /** Receives the lines that `-v` prints. */
  trace?: (line: string) => void;
  /** Wraps a credential plugin that may prompt, so that the live view can release the terminal meanwhile. */
  withTerminal: <T>(use: () => Promise<T>) => Promise<T>;
  /** True when stdin carries a manifest. */
  stdinTaken: boolean;
  userAgent: string;
  warn: (message: string) => void;
};
