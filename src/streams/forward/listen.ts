import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { explain, UserError } from '../../support/errors.ts';
import type { PortMapping } from './port-mappings.ts';

const LOOPBACK = '127.0.0.1';

/** `url` has the port that was bound, also where `local` is 0. */
export type ForwardedPort = PortMapping & { url: string };

export type PortListener = { port: ForwardedPort; server: Server };

/** Listens on all of the ports, or on none. */
export async function listenOnLoopback(
  mappings: readonly PortMapping[],
  onConnection: (client: Socket, remote: number) => void,
): Promise<PortListener[]> {
  const listeners: PortListener[] = [];
  for (const { local, remote } of mappings) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => onConnection(client, remote));
    await once(server.listen(local, LOOPBACK), 'listening').catch((error: NodeJS.ErrnoException) => {
      for (const listener of listeners) listener.server.close();
      throw cannotListen({ local, remote }, error);
    });
    const { port } = server.address() as AddressInfo;
    listeners.push({ port: { local, remote, url: `http://${LOOPBACK}:${port}` }, server });
  }
  return listeners;
}

function cannotListen({ local, remote }: PortMapping, cause: NodeJS.ErrnoException): UserError {
  const problems: Record<string, string> = {
    EADDRINUSE: `local port ${local} is already in use`,
    EACCES: `you may not listen on local port ${local}`,
  };
  return new UserError(problems[cause.code ?? ''] ?? `cannot listen on local port ${local}: ${explain(cause)}`, {
    nextStep: `Choose another with LOCAL:${remote}, or any free one with 0:${remote}.`,
    cause,
  });
}
