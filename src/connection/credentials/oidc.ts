// client-node's provider omits the client secret, misreads the expiry and saves nothing, so it is not used.
import { noteIgnored } from '../../support/debug.ts';
import { UserError, explain } from '../../support/errors.ts';
import type { ConnectOptions } from '../connect-options.ts';
import type { AuthProvider } from '../kubeconfig/entries.ts';
import type { ConfigFields } from '../kubeconfig/fields.ts';
import { rereadProviderConfig, saveProviderConfig } from '../kubeconfig/provider-config.ts';
import type { CredentialSource, Credentials } from './cache.ts';
import { bearer } from './header-values.ts';
import { refreshTokens, type OidcTokens } from './oidc-refresh.ts';

const EXPIRY_MARGIN_MS = 10_000;
const REPLACEMENT_PLUGINS: Record<string, string> = { gcp: 'gke-gcloud-auth-plugin', azure: 'kubelogin' };

export function oidcSource(provider: AuthProvider, userName: string, options: ConnectOptions): CredentialSource {
  if (provider.name !== 'oidc') {
    throw new UserError(`kubectl and kjob have no auth-provider "${provider.name ?? ''}"`, {
      nextStep: `Use ${REPLACEMENT_PLUGINS[provider.name ?? ''] ?? 'a credential plugin'} instead.`,
    });
  }
  const { file } = provider.config;
  let onDisk = tokensOf(provider.config);
  let tokens = onDisk;

  return async ({ rejected, signal }) => {
    // A refresh token is often single-use, and kubectl may have used ours since it was read.
    const reread = tokensOf(rereadProviderConfig(file, userName) ?? provider.config);
    if (reread['id-token'] !== onDisk['id-token']) tokens = onDisk = reread;
    const current = credentialsOf(tokens);
    const isRejected = current.authorization === rejected?.authorization && tokens['refresh-token'] !== undefined;
    if (options.host.clock.now() < current.expiresAt && !isRejected) return current;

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

function tokensOf(config: ConfigFields): OidcTokens {
  return { 'id-token': config.text('id-token'), 'refresh-token': config.text('refresh-token') };
}

function credentialsOf({ 'id-token': token = '' }: OidcTokens): Credentials & { expiresAt: number } {
  return { authorization: bearer(token, 'the id-token'), expiresAt: expiryOf(token) - EXPIRY_MARGIN_MS };
}

/** An unreadable token counts as expired. */
function expiryOf(token: string): number {
  try {
    const claims = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) as { exp?: unknown };
    return Number(claims.exp) * 1000 || 0;
  } catch {
    // The parser's message can quote the token.
    if (token) noteIgnored('read the expiry of the id-token', 'it is not a JWT');
    return 0;
  }
}
