import { excerpt } from '../support/text.ts';

/** Served from Kubernetes 1.30 on. It adds a way to close stdin alone. */
export const V5 = 'v5.channel.k8s.io';
export const V4 = 'v4.channel.k8s.io';

/** The first byte of each message of exec and attach. */
export const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, status: 3, resize: 4, close: 255 } as const;

export const PORT_CHANNEL = { data: 0, error: 1 } as const;

export type Subresource = 'exec' | 'attach' | 'portforward';
export type PodRef = { namespace: string; pod: string };
export type ContainerRef = PodRef & { container: string };

export type TerminalSize = { columns: number; rows: number };

/** Calls the listener with the size now and at each change. Returns a function that removes it. */
export type TerminalSizes = (listener: (size: TerminalSize) => void) => () => void;

export type CommandEnd =
  | { kind: 'exited'; code: number }
  | { kind: 'notStarted'; message: string }
  /** It may have run, and may still be running. */
  | { kind: 'unknown'; message: string };

type ExecStatus = { status?: string; message?: string; details?: { causes?: { reason?: string; message?: string }[] } };

/** How the API server, the kubelet, containerd and CRI-O say that no process was started. */
const NOT_STARTED =
  /OCI runtime exec failed|executable file .*not found|failed to (start|create) exec|unable to upgrade connection|error dialing backend|container not found|container is (not|in CONTAINER_)|cannot exec in a stopped/;

export const resizeMessage = ({ columns, rows }: TerminalSize): Buffer =>
  Buffer.from(`${JSON.stringify({ Width: columns, Height: rows })}\n`);

/** Reads the `Status` that ends a stream. */
export function endFromStatus(text: string): CommandEnd {
  const { status, message = text, details } = parseStatus(text);
  if (status === 'Success') return { kind: 'exited', code: 0 };
  const code = details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message ?? '';
  if (/^[1-9]\d*$/.test(code)) return { kind: 'exited', code: Number(code) };
  // Each layer puts its own words before those of the one below.
  const cause = message.replace(/^(Internal error occurred: |error executing command in container: )+/, '');
  return {
    kind: NOT_STARTED.test(message) ? 'notStarted' : 'unknown',
    message: excerpt(cause.replace(/^.*(OCI runtime exec failed: (exec failed: )?|container process: )/, '')),
  };
}

function parseStatus(text: string): ExecStatus {
  try {
    return (JSON.parse(text) as ExecStatus | null) ?? {};
  } catch {
    return {};
  }
}
