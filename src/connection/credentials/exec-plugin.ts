import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { UserError } from '../../support/errors.ts';
import { listed, printable } from '../../support/text.ts';
import type { ConnectOptions } from '../connect-options.ts';
import type { ClusterConfig, ExecPlugin } from '../kubeconfig/entries.ts';
import type { CredentialSource } from './cache.ts';
import { execInfo, readExecCredential } from './exec-credential.ts';
import { findWindowsProgram } from '../../support/windows-lookup.ts';

type Spawn = (command: string, args: string[], options: SpawnOptions) => ChildProcess;

const API_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
const INTERACTIVE_MODES = ['Never', 'IfAvailable', 'Always'];
const MAX_OUTPUT_BYTES = 4 * 2 ** 20;
/** A non-interactive plugin can hang on a dead connection. This is long enough for a device-code login. */
const NON_INTERACTIVE_TIMEOUT_MS = 10 * 60_000;
/** Ctrl-C reaches the plugin and kjob in either order, and must end kjob as an interrupt, not as a failed login. */
const SIGINT_DELAY_MS = 1000;

export function execPluginSource(
  plugin: ExecPlugin,
  cluster: ClusterConfig,
  options: ConnectOptions,
): CredentialSource {
  const { host, trace, withTerminal } = options;
  const { command } = plugin;
  if (!command) throw new UserError("the kubeconfig's exec has no command", { nextStep: 'Add one.' });
  requireOneOf('apiVersion', plugin.apiVersion, API_VERSIONS);
  requireOneOf('interactiveMode', plugin.interactiveMode ?? 'IfAvailable', INTERACTIVE_MODES);

  return async ({ signal }) => {
    const interactive = mayPrompt(plugin, options);
    const start = host.platform === 'win32' ? await windowsSpawn(plugin) : spawn;
    const spawnOptions: SpawnOptions = {
      env: { ...host.env, ...plugin.env, KUBERNETES_EXEC_INFO: execInfo(plugin, cluster, interactive) },
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    };
    trace?.(`running the credential plugin ${command}`);
    const output = await withTerminal(async () => {
      signal.throwIfAborted();
      return collectOutput(start(command, plugin.args, spawnOptions), plugin, interactive, signal);
    });
    return readExecCredential(output, plugin);
  };
}

async function windowsSpawn(plugin: ExecPlugin): Promise<Spawn> {
  // Many plugins are .cmd files, which Node does not start by itself.
  const { default: crossSpawn } = await import('cross-spawn');
  return (command, args, options) => {
    const path = findWindowsProgram(command, options.env ?? {}, isFile);
    if (path === undefined) throw notFound(plugin);
    // Without this variable, a .cmd file would look for its own commands in the current folder first.
    return crossSpawn(path, args, { ...options, env: { ...options.env, NoDefaultCurrentDirectoryInExePath: '1' } });
  };
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

function notFound({ command, installHint }: ExecPlugin): UserError {
  return new UserError(`the credential plugin ${command} was not found`, {
    nextStep: printable(installHint ?? 'Install it, or fix its path in the kubeconfig.').trim(),
  });
}

function requireOneOf(field: string, value: string | undefined, allowed: string[]): void {
  if (allowed.includes(value ?? '')) return;
  throw new UserError(`the kubeconfig's exec has ${value ? `the unknown ${field} "${value}"` : `no ${field}`}`, {
    nextStep: `Write the kubeconfig again with a current tool, or pick from ${listed(allowed)}.`,
  });
}

function mayPrompt({ command, interactiveMode }: ExecPlugin, { host, stdinTaken }: ConnectOptions): boolean {
  if (interactiveMode === 'Never') return false;
  const isAvailable = !stdinTaken && host.stdin.isTTY === true;
  if (isAvailable || interactiveMode !== 'Always') return isAvailable;
  const reason = stdinTaken ? 'carries the manifest' : 'is not a terminal';
  throw new UserError(`the credential plugin ${command} must prompt, but stdin ${reason}`, {
    nextStep: stdinTaken ? 'Pass the manifest as a file.' : 'Run this in a terminal.',
  });
}

function collectOutput(
  child: ChildProcess,
  plugin: ExecPlugin,
  interactive: boolean,
  signal: AbortSignal,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const fail = (problem: string, nextStep = 'Sign in again, or run it by hand to see why.'): void => {
      cleanUp();
      child.kill();
      child.stdout?.destroy();
      child.unref();
      reject(new UserError(`the credential plugin ${plugin.command} ${problem}`, { nextStep }));
    };
    const stop = (): void => fail('did not finish');
    const timer = interactive ? undefined : setTimeout(stop, NON_INTERACTIVE_TIMEOUT_MS);
    const cleanUp = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
    };
    signal.addEventListener('abort', stop);

    const chunks: Buffer[] = [];
    let length = 0;
    child.stdout?.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((length += chunk.length) > MAX_OUTPUT_BYTES) fail('printed more than 4 MiB');
    });
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (code !== 'ENOENT') return fail(`cannot be started (${code})`, 'Check that it is an executable file.');
      cleanUp();
      reject(notFound(plugin));
    });
    child.on('close', (code, exitSignal) => {
      if (exitSignal === 'SIGINT') return void setTimeout(fail, SIGINT_DELAY_MS, 'was killed by SIGINT');
      if (code !== 0) return fail(exitSignal ? `was killed by ${exitSignal}` : `failed with exit code ${code}`);
      cleanUp();
      resolve(Buffer.concat(chunks));
    });
  });
}
