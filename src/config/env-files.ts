import { parseEnvFile } from '../input/env-file.ts';
import { readTextFile } from '../input/read-file.ts';
import type { Environment } from '../manifest/settings/variables.ts';
import type { ConfigHost } from './find.ts';
import { locatedAt, type Layer, type Setting } from './layer.ts';

/**
 * Turns a layer's env files into its variables. Otherwise any `env` would beat any `env-file`, whatever their layers.
 * Without `environment`, a line may not take a local value.
 */
export async function withEnvFilesRead(
  layer: Layer,
  host: ConfigHost,
  environment: Environment | undefined,
): Promise<Layer> {
  const files = layer.settings.filter(({ flag, value }) => flag === 'env-file' && value);
  const variables = new Map<string, Setting>();
  for (const file of files) {
    try {
      for (const [name, value] of parseEnvFile(await readTextFile(String(file.value), host), environment)) {
        variables.set(name, { flag: 'env', key: file.flag, value: `${name}=${value}`, location: file.location });
      }
    } catch (error) {
      throw locatedAt(file, error);
    }
  }
  const others = layer.settings.filter((setting) => !files.includes(setting));
  for (const { flag, value } of others) {
    if (typeof value === 'string' && (flag === 'env' || flag === 'secret-env'))
      variables.delete(value.replace(/=.*/s, ''));
  }
  return { name: layer.name, settings: [...variables.values(), ...others] };
}
