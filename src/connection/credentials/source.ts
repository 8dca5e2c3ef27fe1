import { UserError } from '../../support/errors.ts';
import type { ConnectOptions } from '../connect.ts';
import { loginHeader, type Endpoint } from '../http/endpoint.ts';
import type { User } from '../kubeconfig/entries.ts';
import { readPem, readTextFile } from '../kubeconfig/files.ts';
import type { Target } from '../kubeconfig/select.ts';
import type { ClientCertificate, CredentialSource, Credentials } from './cache.ts';
import { basic, bearer } from './header-values.ts';

/** The kubelet replaces a token minutes before it expires. */
const REREAD_FILES_MS = 60_000;

/** Picks among a user's ways to sign in as client-go does. What is written down is checked at once. */
export async function credentialSource(
  target: Target,
  endpoint: Endpoint,
  options: ConnectOptions,
): Promise<CredentialSource> {
  // Like kubectl, send none of a user's credentials over plain HTTP.
  const user = endpoint.tls ? target.user : {};
  refuseRivals(user);
  const written = readCredentials(user);
  if (user.exec && !written.authorization && !written.certificate) {
    const { execPluginSource } = await import('./exec-plugin.ts');
    return execPluginSource(user.exec, target.cluster, options);
  }
  if (user.authProvider && !written.authorization) {
    const { oidcSource } = await import('./oidc.ts');
    const source = oidcSource(user.authProvider, target.userName ?? '', options);
    return async (call) => ({ ...(await source(call)), certificate: written.certificate });
  }
  return rereading(user, written, loginHeader(endpoint.url));
}

function rereading(user: User, first: Credentials, fallback: string | undefined): CredentialSource {
  let latest: Credentials | undefined;
  return () => {
    try {
      latest = latest ? readCredentials(user) : first;
    } catch {
      // A file that is being replaced can be missing or empty for a moment. The last good one may still serve.
    }
    const authorization = latest?.authorization ?? fallback;
    return Promise.resolve({ ...latest, authorization, expiresAt: Date.now() + REREAD_FILES_MS });
  };
}

function refuseRivals(user: User): void {
  const rivals =
    ((user.token || user.tokenFile) && (user.username || user.password) && 'a token and a password') ||
    (user.exec && user.authProvider && 'exec and auth-provider');
  if (rivals) throw new UserError(`the kubeconfig's user has both ${rivals}`, { nextStep: 'Remove one of them.' });
}

function readCredentials(user: User): Credentials {
  return { authorization: readAuthorization(user), certificate: readCertificate(user) };
}

function readAuthorization({ token, tokenFile, username, password }: User): string | undefined {
  if (tokenFile) {
    try {
      const text = readTextFile(tokenFile, 'token file');
      if (text.trim()) return bearer(text, `the token file ${tokenFile}`);
      throw new UserError(`the token file ${tokenFile} is empty`, { nextStep: 'Sign in again.' });
    } catch (error) {
      if (!token) throw error;
    }
  }
  if (token) return bearer(token, 'the token');
  return username ? basic(username, password ?? '') : undefined;
}

function readCertificate(user: User): ClientCertificate | undefined {
  const cert = readPem(user.certificate ?? {}, 'client-certificate');
  if (!cert) return undefined;
  const key = readPem(user.key ?? {}, 'client-key');
  if (key) return { cert, key };
  throw new UserError('the client certificate has no key', { nextStep: 'Add client-key, or pass --client-key.' });
}
