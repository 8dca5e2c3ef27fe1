import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import { listen, loopbackCertificate, selfSignedCertificate } from '../support/loopback.ts';

/** Listens on loopback until the sandbox closes. `sockets` holds every connection that it ever accepted. */
export async function serve(sandbox, server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  sandbox.onClose(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: await listen(server), sockets, server };
}

/** A web server that notes each request. `version` is `HTTP/2`, `HTTP/1.1` or `plain`. */
export async function webServer(sandbox, handle, { version = 'HTTP/2', ...options } = {}) {
  const requests = [];
  const secure = { ...loopbackCertificate(), requestCert: true, rejectUnauthorized: false, ...options };
  const server = {
    'HTTP/2': () => http2.createSecureServer({ maxSessionMemory: 1024, ...secure }),
    'HTTP/1.1': () => https.createServer(secure),
    plain: () => http.createServer(),
  }[version]();
  server.on('request', (request, response) => {
    const { url, method, headers, socket } = request;
    const client = socket.getPeerCertificate?.()?.subject?.CN;
    requests.push({ url, method, headers, client, serverName: socket.servername });
    handle(request, response);
  });
  return { ...(await serve(sandbox, server)), requests };
}

/** A self-signed certificate for `name`, also written to `NAME.crt` and `NAME.key`. */
export function certificateFor(sandbox, name) {
  const { cert, key } = selfSignedCertificate(name, `DNS:${name}`);
  sandbox.write(`${name}.crt`, cert);
  sandbox.write(`${name}.key`, key);
  return { cert, key };
}

/** A proxy of `scheme` that relays to a loopback port whatever it is asked for, and notes what that was. */
export async function proxyServer(sandbox, scheme, toPort, login = '') {
  const asked = [];
  const onSocket = async (near) => {
    near.on('error', () => {});
    const next = () => new Promise((resolve) => near.once('data', resolve));
    const target = await (scheme === 'socks5' ? greetSocks : greetConnect)(near, next, login);
    if (!target) return;
    asked.push(target);
    const far = net.connect(toPort, '127.0.0.1').on('error', () => near.destroy());
    near.on('close', () => far.destroy());
    near.pipe(far).pipe(near);
  };
  const server = scheme === 'https' ? tls.createServer(loopbackCertificate(), onSocket) : net.createServer(onSocket);
  return { ...(await serve(sandbox, server)), asked };
}

async function greetConnect(socket, next, login) {
  const head = String(await next());
  if (login && !head.includes(`: Basic ${btoa(login)}\r\n`)) return void socket.end('HTTP/1.1 407 Who\r\n\r\n');
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  return head.split(' ')[1];
}

async function greetSocks(socket, next, login) {
  await next();
  socket.write(Buffer.from([5, login ? 2 : 0]));
  if (login) {
    const said = await next();
    const given = `${said.subarray(2, 2 + said[1])}:${said.subarray(3 + said[1])}`;
    if (given !== login) return void socket.end(Buffer.from([1, 1]));
    socket.write(Buffer.from([1, 0]));
  }
  const request = await next();
  socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  return `${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`;
}
