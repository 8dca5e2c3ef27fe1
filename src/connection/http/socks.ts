import type { Socket } from 'node:net';
import { SocksClient } from 'socks';
import { UserError } from '../../support/errors.ts';
import { loginOf } from './endpoint.ts';
import { CHECK_LOGIN, hostOf, portOf } from './proxy.ts';

export async function throughSocks(socket: Socket, proxy: URL, target: URL): Promise<void> {
  // The library would keep the process alive until its own time limit.
  if (socket.destroyed) throw new Error('the connection was closed');
  const login = loginOf(proxy);
  try {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), userId: login?.username, password: login?.password },
      destination: { host: hostOf(target), port: portOf(target) },
    });
  } catch (error) {
    const problem = `the proxy ${proxy.host} failed: ${(error as Error).message}`;
    throw /authentication/i.test((error as Error).message) ? new UserError(problem, CHECK_LOGIN) : new Error(problem);
  }
}
