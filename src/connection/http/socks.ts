import type { Socket } from 'node:net';
import { SocksClient } from 'socks';
import { UserError } from '../../support/errors.ts';
import { userInfoOf } from './endpoint.ts';
import { CHECK_PROXY_AUTH, hostOf, portOf } from './proxy.ts';

export async function tunnelWithSocks(socket: Socket, proxy: URL, destination: URL): Promise<void> {
  // The library would keep the process alive until its own time limit.
  if (socket.destroyed) throw new Error('the connection was closed');
  const userInfo = userInfoOf(proxy);
  try {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: {
        type: 5,
        host: hostOf(proxy),
        port: portOf(proxy),
        userId: userInfo?.username,
        password: userInfo?.password,
      },
      destination: { host: hostOf(destination), port: portOf(destination) },
    });
  } catch (error) {
    const problem = `the proxy ${proxy.host} failed: ${(error as Error).message}`;
    throw /authentication/i.test((error as Error).message)
      ? new UserError(problem, CHECK_PROXY_AUTH)
      : new Error(problem);
  }
}
