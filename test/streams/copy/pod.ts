import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { runCommandLine } from '../../../src/commands/command-line.ts';
import { Clock } from '../../../src/support/clock.ts';
import { Interruption } from '../../../src/support/host.ts';
import { ApiServer } from '../../support/api-server/api-server.ts';
import { JobController } from '../../support/api-server/job-controller.ts';
import { test as sandboxTest } from '../../support/fixtures.ts';

/** The pod's commands are real processes, which the fake clock cannot wait for. So only the pauses are left out. */
class HurriedClock extends Clock {
  override sleep(_ms: number, signal: AbortSignal): Promise<void> {
    return super.sleep(1, signal);
  }
}

/** Which script a stream runs. */
export const isScript = (stream, script: string): boolean => stream.command[2].endsWith(script);

/** Job `train`, whose container is this machine, with the sandbox's folder `pod` as its working directory. */
export const test = sandboxTest.extend({
  async pod({ sandbox }, use) {
    const server = await ApiServer.start(sandbox);
    const jobs = new JobController(server);
    const [dir, local, bin] = ['pod', 'local', 'bin'].map((name) => join(sandbox.dir, name));
    for (const folder of [dir, local, bin]) mkdirSync(folder);
    jobs.add('train');
    jobs.start('train');
    const interruption = new AbortController();
    const pod = {
      server,
      jobs,
      dir,
      local,
      path: `${bin}:${process.env.PATH}`,
      /** Called before each command runs. If it returns true, it has played the pod's part itself. */
      onExec: (_stream): unknown => false,
      interrupt: () => interruption.abort(new Interruption('interrupted', 130)),
      /** Replaces a program by a script, in which `$REAL` is the program. */
      replace(program: string, script: string) {
        const real = `REAL=$(PATH='${process.env.PATH}' command -v ${program})`;
        sandbox.write(`bin/${program}`, `#!/bin/sh\n${real}\n${script}`, { mode: 0o755 });
      },
      /** Leaves the image with only these programs. */
      keepOnly(...programs: string[]) {
        for (const program of programs) {
          const folder = ['/usr/bin', '/bin'].find((each) => readdirSync(each).includes(program));
          symlinkSync(`${folder}/${program}`, join(bin, program));
        }
        pod.path = bin;
      },
      async cp(...args: string[]) {
        const { code, stdout, stderr } = await pod.kjob('cp', ...args);
        return { code, stderr: stdout + stderr };
      },
      async kjob(...args: string[]) {
        const output = { stdout: '', stderr: '' };
        const collect = (name) => new Writable({ write: (data, _encoding, done) => ((output[name] += data), done()) });
        const host = {
          stdin: new PassThrough(),
          stdout: collect('stdout'),
          stderr: collect('stderr'),
          env: sandbox.env,
          platform: process.platform,
          clock: new HurriedClock(),
          signal: interruption.signal,
          onExit: () => () => {},
        };
        const code = await runCommandLine(args, host, '0.0.0');
        return { code, ...output };
      },
    };
    server.onStream('exec', (stream) => {
      if (pod.onExec(stream) === true) return;
      stream.command.unshift('env', `PATH=${pod.path}`);
      const running = stream.runLocally({ cwd: dir });
      sandbox.onClose(() => (stream.cut(), running));
    });
    await use(pod);
  },
});

/** Everything below a folder: a file as its text, a link as `-> TARGET`, a folder as `/`. Names are in Latin-1. */
export function treeOf(folder: string, prefix = ''): Record<string, string> {
  const at = (name = '') => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(prefix + name, 'latin1')]);
  const entries = readdirSync(at(), { withFileTypes: true, encoding: 'latin1' }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (entry.isSymbolicLink()) return [[path, `-> ${readlinkSync(at(entry.name))}`]];
    if (entry.isDirectory()) return [[path, '/'], ...Object.entries(treeOf(folder, `${path}/`))];
    return [[path, readFileSync(at(entry.name), 'latin1')]];
  });
  return Object.fromEntries(entries);
}

/** Cuts the connection once the command has printed this much. */
export function cutAfterOutput(stream, bytes: number, afterCut = () => {}): void {
  const send = stream.send.bind(stream);
  stream.send = async (channel, data) => {
    if (bytes <= 0) return;
    if (channel !== 1) return send(channel, data);
    await send(channel, data.subarray(0, bytes));
    if ((bytes -= data.length) > 0) return;
    afterCut();
    stream.close();
  };
}
