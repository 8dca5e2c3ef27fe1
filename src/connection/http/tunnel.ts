import { request } from 'node:http';
import type { Socket } from 'node:net';
import { UserError } from '../../support/errors.ts';
import { loginOf, loginHeader } from './endpoint.ts';
import { hostOf, isSocks, portOf } from './proxy.ts';

const CHECK_LOGIN = { nextStep: "Check the user and password in the proxy's URL." };

/** Asks the proxy at the other end of `socket` to relay it to `target`. The proxy resolves the name. */
export function tunnel(socket: Socket, proxy: URL, target: URL): Promise<void> {
  return isSocks(proxy) ? throughSocks(socket, proxy, target) : throughConnect(socket, proxy, target);
}

function throughConnect(socket: Socket, proxy: URL, target: URL): Promise<void> {
  const path = `${target.hostname}:${portOf(target)}`;
  const login = loginHeader(proxy);
  const headers = { host: path, connection: 'keep-alive', ...(login && { 'proxy-authorization': login }) };
  return new Promise((resolve, reject) => {
    request({ method: 'CONNECT', path, headers, createConnection: () => socket })
      .on('error', reject)
      .on('connect', ({ statusCode = 0 }) => {
        if (statusCode >= 200 && statusCode < 300) return resolve();
        const problem = `the proxy ${proxy.host} answered HTTP ${statusCode} when asked for ${path}`;
        if (statusCode >= 500 || statusCode === 408 || statusCode === 429) return reject(new Error(problem));
        reject(
          new UserError(problem, statusCode === 407 ? CHECK_LOGIN : { nextStep: 'Check the proxy, or NO_PROXY.' }),
        );
      })
      .end();
  });
}

async function throughSocks(socket: Socket, proxy: URL, target: URL): Promise<void> {
  const { SocksClient } = await import('socks');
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
