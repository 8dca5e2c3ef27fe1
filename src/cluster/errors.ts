import { ApiError, hasCode } from '../connection/api-error.ts';
import { noteIgnored } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';

export { ApiError, hasCode, isTransient, mayHaveTakenEffect, retryAfterMs } from '../connection/api-error.ts';
export { ContactLost } from '../connection/contact.ts';

export type ApiOperation = {
  verb: string;
  resource: string;
  namespace: string | undefined;
  name?: string;
  apiVersion?: string;
};

/** Turns an `ApiError` into a `UserError` with a next step. Any other error is returned as it is. */
export function explainApiError(error: unknown, operation: ApiOperation): unknown {
  const { verb, resource, namespace, name, apiVersion } = operation;
  if (!(error instanceof ApiError)) return error;
  const scope = verb === 'list' || verb === 'watch' ? ' across all namespaces' : '';
  const where = namespace === undefined ? scope : ` in namespace ${namespace}`;
  const userError = (problem: string, nextStep: string): UserError =>
    new UserError(problem, { nextStep, cause: error });
  if (error.code === 401) {
    return userError(
      `the server does not accept your credentials${isBare(error) ? '' : `: ${error.message}`}`,
      'Log in again, or check --context and --user.',
    );
  }
  if (isRbacDenial(error)) {
    // An authorization webhook, such as a cloud's, adds its own reason after RBAC's words.
    const added = /(?:in the namespace "[^"]*"|at the cluster scope)(: .+)/.exec(error.message)?.[1] ?? '';
    const detail = /cannot impersonate/.test(error.message) ? `: ${error.message}` : added;
    return userError(
      `you may not ${verb} ${resource}${where}${detail}`,
      'Check the namespace and --context, or ask for the permission; kubectl kjob doctor lists what is missing.',
    );
  }
  if (error.code === 404 && /^namespaces /.test(error.message)) {
    // The namespace may come from a manifest, which -n cannot override.
    return userError(`namespace "${namespace}" does not exist`, 'Create it, or use one from: kubectl get namespaces');
  }
  if (error.code === 403 && error.message.includes('because it is being terminated')) {
    return userError(`namespace "${namespace}" is being deleted`, 'Use another from: kubectl get namespaces');
  }
  const isUnknownPath = error.code === 404 && (!error.reason || /could not find the requested/.test(error.message));
  // Every API server has the core group and Jobs.
  if (isUnknownPath && apiVersion?.includes('/') && resource !== 'jobs') {
    return userError(
      `the server has no ${resource} in ${apiVersion}`,
      'Set the apiVersion to one that it serves: kubectl api-versions',
    );
  }
  const what = name === undefined ? resource : `${resource.replace(/ies$/, 'y').replace(/s$/, '')}/${name}`;
  const notTheServer =
    error.code === 403
      ? 'A proxy in front of the API server said that, so check your access to it.'
      : 'Check that the server is a Kubernetes API server.';
  const nextStep = error.reason ? 'Correct that and try again.' : notTheServer;
  return userError(`the server refused to ${verb} ${what}: ${error.message}`, nextStep);
}

/** The same as a handler for `catch`. */
export const rethrowExplained =
  (operation: ApiOperation) =>
  (error: unknown): never => {
    throw explainApiError(error, operation);
  };

/** A handler for `catch`, for a read that has a fallback. */
export function nullIfForbidden(error: unknown): null {
  if (!hasCode(error, 403) || error.isTransient) throw error;
  noteIgnored('read it', error);
  return null;
}

/** Quotas, admission policies and proxies answer 403 as well. */
export function isRbacDenial(error: unknown): boolean {
  if (!(error instanceof ApiError) || error.code !== 403) return false;
  return /cannot \w+ (resource|path)/.test(error.message) || isBare(error);
}

/** Whether the response says no more than its status code does. */
function isBare({ message }: ApiError): boolean {
  return /^(the server answered with HTTP status \d+:?)? ?(forbidden|unauthorized)?$/i.test(message);
}
