import { UserError } from '../../support/errors.ts';
import { badValue } from './values.ts';

export type Environment = Readonly<Record<string, string | undefined>>;
export type Variables = Map<string, string>;

export const VARIABLE_NAME_RULE =
  'Start a name with a letter or "_", and go on with letters, digits, "_", "-" and ".".';

/** For a sweep's parameters. It is narrower than `isEnvVarName`, so that a CSV header can be told from a row. */
export const isVariableName = (name: string): boolean => /^[A-Za-z_][\w.-]{0,252}$/.test(name);

export const ENV_VAR_NAME_RULE = 'Write a name in printable ASCII characters other than "=".';

/** The widest rule of any Kubernetes version. Before 1.32 the server refuses some of these, such as `Logging:Level`. */
export const isEnvVarName = (name: string): boolean => /^[ -<>-~]+$/.test(name);

const isSecretKey = (name: string): boolean => /^(?!\.$|\.\.)[\w.-]{1,253}$/.test(name);

export function localValue(environment: Environment, name: string): string | undefined {
  const value = environment[name];
  return typeof value === 'string' ? value : undefined;
}

/** Parses `K=V`, or `K` to take the value from the local environment. The last value for a name wins. */
export function parseVariables(
  texts: readonly string[],
  flag: 'env' | 'secret-env',
  environment: Environment,
): Variables {
  const variables: Variables = new Map();
  const isValidName = flag === 'env' ? isEnvVarName : isSecretKey;
  for (const text of texts) {
    const [name = ''] = text.split('=', 1);
    const value = text.includes('=') ? text.slice(name.length + 1) : localValue(environment, name);
    if (isValidName(name) && value !== undefined) variables.set(name, value);
    else throw flag === 'secret-env' && !/^[A-Z_]+\d?$/.test(text) ? badSecretVariable() : badVariable(flag, name);
  }
  return variables;
}

function badVariable(flag: string, name: string): UserError {
  return isEnvVarName(name)
    ? badValue(flag, name, 'is not set in your environment', `Export it, or write ${name}=VALUE.`)
    : badValue(flag, name, 'is not the name of a variable', ENV_VAR_NAME_RULE);
}

/** With `--secret-env "$TOKEN"`, the supposed name is the secret, so the error must not quote it. */
function badSecretVariable(): UserError {
  return new UserError('a --secret-env is neither NAME=VALUE nor the name of a variable in your environment', {
    nextStep:
      'Check each one: a name has only letters, digits, "_", "-" and ".". It is not shown here, since it may be the secret itself.',
  });
}
