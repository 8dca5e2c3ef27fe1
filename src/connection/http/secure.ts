import { isIP, type Socket } from 'node:net';
import tls, { type SecureContext, type TLSSocket } from 'node:tls';
import { UserError } from '../../support/errors.ts';
import type { ClientCertificate } from '../credentials/cache.ts';
import type { Trust } from './endpoint.ts';

type TlsError = NodeJS.ErrnoException & { reason?: string };

/** Over HTTP/1.1 each unread log holds this much twice: in its socket, and in its reply. */
const SOCKET_BUFFER = { highWaterMark: 1024 };
const CHECK_AUTHORITY = 'Check certificate-authority in the kubeconfig, or pass --certificate-authority.';
const NEXT_STEPS: Record<string, string> = {
  ERR_TLS_CERT_ALTNAME_INVALID: 'Check the address, or pass --tls-server-name.',
  CERT_HAS_EXPIRED: "Check this machine's clock, or have the certificate renewed.",
  CERT_NOT_YET_VALID: "Check this machine's clock.",
};

export function secureContext(trust: Trust, certificate?: ClientCertificate): SecureContext {
  try {
    // Go trusts whatever certificate it is given, be it a root or not.
    const ca = trust.authority ?? (trust.onUnverified ? [] : systemAuthorities());
    return tls.createSecureContext({ ca, allowPartialTrustChain: true, ...certificate });
  } catch (error) {
    const { reason, message } = error as TlsError;
    throw new UserError(`the client certificate and key cannot be used: ${reason ?? message}`, {
      nextStep: 'Check that both are whole, belong together and have no passphrase.',
    });
  }
}

/** An https proxy is vouched for by the cluster's authority, as in kubectl, or by the system's. */
export function proxyContext({ authority }: Trust): SecureContext {
  const ca = authority ? [...(systemAuthorities() ?? tls.rootCertificates), authority] : systemAuthorities();
  return tls.createSecureContext({ ca, allowPartialTrustChain: true });
}

/** Resolves once the peer's certificate is accepted, so nothing is written to a stranger. */
export function secure(plain: Socket, trust: Trust, context: SecureContext, protocols: string[]): Promise<TLSSocket> {
  return new Promise((resolve, reject) => {
    const { serverName, onUnverified } = trust;
    const socket = tls.connect({
      socket: plain,
      ...SOCKET_BUFFER,
      host: serverName,
      servername: isIP(serverName) ? undefined : serverName,
      secureContext: context,
      ALPNProtocols: protocols,
      rejectUnauthorized: !onUnverified,
    });
    socket.on('error', (error: TlsError) => reject(refusalOf(error, socket, serverName) ?? error));
    socket.once('close', () => reject(new Error('the connection was closed')));
    socket.once('secureConnect', () => {
      if (!socket.authorized) onUnverified?.();
      resolve(socket);
    });
  });
}

function refusalOf(error: TlsError, socket: TLSSocket, name: string): UserError | undefined {
  if (socket.authorizationError) {
    const why = (error.reason ?? error.message).replace(/;.*/, '').trim();
    const nextStep = NEXT_STEPS[error.code ?? ''] ?? CHECK_AUTHORITY;
    return new UserError(`the certificate of ${name} does not verify: ${why}`, { nextStep, cause: error });
  }
  if (!/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(error.code ?? '')) return undefined;
  return new UserError(`${name} does not speak TLS on this port`, { nextStep: 'Check the port, or use http://.' });
}

/** Node's own list lacks what an employer has installed. Before Node 22.15 there is no other. */
function systemAuthorities(): string[] | undefined {
  if (!tls.getCACertificates) return undefined;
  return [...new Set((['system', 'bundled', 'extra'] as const).flatMap((store) => tls.getCACertificates(store)))];
}
