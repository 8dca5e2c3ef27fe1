// client-node's provider omits the client secret, misreads the expiry and saves nothing, so it is not used.
import { UserError, explain } from '../../support/errors.ts';
import type { ConnectOptions } from '../connect.ts';
import type { AuthProvider } from '../kubeconfig/entries.ts';
import type { Fields } from '../kubeconfig/fields.ts';
import { rereadProviderConfig, saveProviderConfig } from '../kubeconfig/provider-config.ts';
import type { CredentialSource, Credentials } from './cache.ts';
import { bearer } from './header-values.ts';
import { refreshTokens, type Tokens } from './oidc-refresh.ts';

const EXPIRY_MARGIN_MS = 10_000;
const SUCCESSORS: Record<string, string> = { gcp: 'gke-gcloud-auth-plugin', azure: 'kubelogin' };

export function oidcSource(provider: AuthProvider, userName: string, options: ConnectOptions): CredentialSource {
  if (provider.name !== 'oidc') {
    throw new UserError(`kubectl and kjob have no auth-provider "${provider.name ?? ''}"`, {
      nextStep: `Use ${SUCCESSORS[provider.name ?? ''] ?? 'a credential plugin'} instead.`,
    });
  }
  const { file } = provider.config;
  let onDisk = tokensOf(provider.config);
  let tokens = onDisk;

  return async ({ rejected, signal }) => {
    // Refresh tokens often work once only, and kubectl may have used ours meanwhile.
    const reread = tokensOf(rereadProviderConfig(file, userName) ?? provider.config);
    if (reread['id-token'] !== onDisk['id-token']) tokens = onDisk = reread;
    const held = credentialsOf(tokens);
    const isRejected = held.authorization === rejected?.authorization && tokens['refresh-token'] !== undefined;
    if (Date.now() < held.expiresAt && !isRejected) return held;

    tokens = await refreshTokens(provider.config, tokens['refresh-token'], options, signal);
    try {
      await saveProviderConfig(file, userName, tokens);
      onDisk = tokens;
    } catch (error) {
      options.warn(`the refreshed OIDC tokens could not be saved in ${file}: ${explain(error)}`);
    }
    return credentialsOf(tokens);
  };
}

function tokensOf(config: Fields): Tokens {
  return { 'id-token': config.text('id-token'), 'refresh-token': config.text('refresh-token') };
}

function credentialsOf({ 'id-token': token = '' }: Tokens): Credentials & { expiresAt: number } {
  return { authorization: bearer(token, 'the id-token'), expiresAt: expiryOf(token) - EXPIRY_MARGIN_MS };
}

/** An unreadable token counts as expired. */
function expiryOf(token: string): number {
  try {
    const claims = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) as { exp?: unknown };
    return Number(claims.exp) * 1000 || 0;
  } catch {
    return 0;
  }
}
