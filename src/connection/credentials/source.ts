import type { Clock } from '../../support/clock.ts';
import { noteIgnored } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import type { ConnectOptions } from '../connect-options.ts';
import { basicAuthOf, type Endpoint } from '../http/endpoint.ts';
import type { UserConfig } from '../kubeconfig/entries.ts';
import { readPem, readTextFile } from '../kubeconfig/files.ts';
import type { SelectedContext } from '../kubeconfig/select.ts';
import type { ClientCertificate, CredentialSource, Credentials } from './cache.ts';
import { basic, bearer } from './header-values.ts';

/** The kubelet replaces a token minutes before it expires. */
const RELOAD_INTERVAL_MS = 60_000;

/**
 * Chooses an authentication method in client-go's order. Tokens and certificates in the kubeconfig are validated at
 * once.
 */
export async function credentialSource(
  selected: SelectedContext,
  endpoint: Endpoint,
  options: ConnectOptions,
): Promise<CredentialSource> {
  // Like kubectl, send none of a user's credentials over plain HTTP.
  const user = endpoint.tls ? selected.user : {};
  checkConflicts(user);
  const configured = readCredentials(user);
  if (user.exec && !configured.authorization && !configured.certificate) {
    const { execPluginSource } = await import('./exec-plugin.ts');
    return execPluginSource(user.exec, selected.cluster, options);
  }
  if (user.authProvider && !configured.authorization) {
    const { oidcSource } = await import('./oidc.ts');
    const source = oidcSource(user.authProvider, selected.userName ?? '', options);
    return async (request) => ({ ...(await source(request)), certificate: configured.certificate });
  }
  return reloadingSource(user, configured, basicAuthOf(endpoint.url), options.host.clock);
}

function reloadingSource(
  user: UserConfig,
  initial: Credentials,
  fallback: string | undefined,
  clock: Clock,
): CredentialSource {
  let latest: Credentials | undefined;
  return () => {
    try {
      latest = latest ? readCredentials(user) : initial;
    } catch (error) {
      // A file that is being rotated can be missing or empty for a moment, so keep the last good credentials.
      noteIgnored('reload the credentials', error);
    }
    const authorization = latest?.authorization ?? fallback;
    return Promise.resolve({ ...latest, authorization, expiresAt: clock.now() + RELOAD_INTERVAL_MS });
  };
}

function checkConflicts(user: UserConfig): void {
  const conflict =
    ((user.token || user.tokenFile) && (user.username || user.password) && 'a token and a password') ||
    (user.exec && user.authProvider && 'exec and auth-provider');
  if (conflict) throw new UserError(`the kubeconfig's user has both ${conflict}`, { nextStep: 'Remove one of them.' });
}

function readCredentials(user: UserConfig): Credentials {
  return { authorization: readAuthorization(user), certificate: readCertificate(user) };
}

function readAuthorization({ token, tokenFile, username, password }: UserConfig): string | undefined {
  if (tokenFile) {
    try {
      const text = readTextFile(tokenFile, 'token file');
      if (text.trim()) return bearer(text, `the token file ${tokenFile}`);
      throw new UserError(`the token file ${tokenFile} is empty`, { nextStep: 'Sign in again.' });
    } catch (error) {
      if (!token) throw error;
      noteIgnored('use tokenFile', error);
    }
  }
  if (token) return bearer(token, 'the token');
  return username ? basic(username, password ?? '') : undefined;
}

function readCertificate(user: UserConfig): ClientCertificate | undefined {
  const cert = readPem(user.certificate ?? {}, 'client-certificate');
  if (!cert) return undefined;
  const key = readPem(user.key ?? {}, 'client-key');
  if (key) return { cert, key };
  throw new UserError('the client certificate has no key', { nextStep: 'Add client-key, or pass --client-key.' });
}
