import { connect } from '../../src/connection/connect.ts';
import { Clock } from '../../src/support/clock.ts';
import { loopbackCertificate, loopbackKubeconfig } from '../support/loopback.ts';

export const NO_FLAGS = { 'as-group': [], 'as-user-extra': [] };

/** Writes the sandbox's kubeconfig for a loopback port. */
export function writeKubeconfig(sandbox, port, parts = {}) {
  return sandbox.write('kubeconfig', loopbackKubeconfig(port, loopbackCertificate().cert, parts));
}

/** Connects with the sandbox's kubeconfig. `send` gives the reply, and `text` all of its body. */
export async function connectFrom(sandbox, flags = {}, options = {}) {
  const warnings = [];
  const connection = await connect(
    { ...NO_FLAGS, ...flags },
    {
      host: { env: sandbox.env, platform: 'linux', stdin: { isTTY: false }, clock: new Clock() },
      withTerminal: (use) => use(),
      stdinTaken: false,
      userAgent: 'test',
      warn: (message) => warnings.push(message),
      ...options,
    },
  );
  sandbox.onClose(() => connection.transport.close());
  const defaults = { method: 'GET', lane: 'control', responseTimeoutMs: 30_000, signal: new AbortController().signal };
  const send = (path = '/', parts = {}) => connection.transport.send({ ...defaults, path, ...parts });
  return { ...connection, warnings, send, text: async (path, parts) => textOf(await send(path, parts)) };
}

export async function textOf({ body }) {
  return Buffer.concat(await Array.fromAsync(body)).toString();
}

export const EXEC_API = 'client.authentication.k8s.io/v1';

/** A user whose plugin runs `script`, with the number of this run in $RUN, then prints `status`, a shell word. */
export function pluginUser(sandbox, { script = '', status = '{\\"token\\":\\"t$RUN\\"}', ...exec } = {}) {
  const reply = `{\\"kind\\":\\"ExecCredential\\",\\"apiVersion\\":\\"${EXEC_API}\\",\\"status\\":${status}}`;
  const lines = ['#!/bin/sh', 'cd "$HOME"; echo >>runs; RUN=$(($(wc -l <runs)))', script, `printf %s "${reply}"`];
  sandbox.write('login', lines.join('\n'), { mode: 0o755 });
  sandbox.write('runs', '');
  return { exec: { apiVersion: EXEC_API, command: './login', interactiveMode: 'IfAvailable', ...exec } };
}

export const pluginRuns = (sandbox) => sandbox.read('runs').length;
