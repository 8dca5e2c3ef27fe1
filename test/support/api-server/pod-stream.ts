import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable } from 'node:stream';
import type { Json } from '../resources.ts';
import type { ReceivedRequest } from './request.ts';
import type { StreamLink } from './stream-links.ts';

/** The pod's end of one exec, attach or port-forward. */
export class PodStream {
  readonly pod: string;
  readonly query: URLSearchParams;
  readonly command: string[];
  /** Of a port-forward. */
  port: number | undefined;
  /** Channel 0, with back-pressure. As in a pod, it also ends when the connection does. */
  readonly input = new PassThrough();
  /** Each size that the terminal was given. */
  readonly sizes: { Width: number; Height: number }[] = [];
  readonly link: StreamLink;
  /** Whether `input` is full, so that nothing more is read. */
  isHeldBack = false;

  constructor(link: StreamLink, { name, query }: ReceivedRequest) {
    this.link = link;
    this.pod = name;
    this.query = query;
    this.command = query.getAll('command');
    this.input.on('drain', () => ((this.isHeldBack = false), link.source.resume()));
    link.on('close', () => this.input.end()).on('inputEnd', () => this.input.end());
    link.on('data', (channel: number, data: Buffer) => {
      if (channel === 4) this.sizes.push(JSON.parse(data.toString()));
      if (channel !== 0 || !this.isOpen || this.input.write(data)) return;
      this.isHeldBack = true;
      link.source.pause();
    });
  }

  get isOpen(): boolean {
    return this.link.isOpen;
  }

  /** Resolves once the system has taken it. */
  send(channel: number, data: string | Buffer): Promise<unknown> {
    return this.link.send(channel, Buffer.from(data));
  }

  /** Ends the stream as a command does that exits with this code. */
  exit(code: number): void {
    const details = { causes: [{ reason: 'ExitCode', message: `${code}` }] };
    this.endWith(code === 0 ? { status: 'Success' } : { status: 'Failure', reason: 'NonZeroExitCode', details });
  }

  endWith(status: Json): void {
    void this.send(3, JSON.stringify({ metadata: {}, ...status }));
    this.close();
  }

  /** Closes properly, with no status. */
  close(): void {
    this.link.close();
  }

  cut(): void {
    this.link.cut();
  }

  /** Runs the command on this machine. The fake clock does not wait for it, so await this before advancing that. */
  async runLocally({ cwd }: { cwd: string }): Promise<void> {
    const [program = '', ...args] = this.command;
    const child = spawn(program, args, { cwd });
    this.input.pipe(child.stdin.on('error', () => {}));
    if (this.query.get('stdin') !== 'true') this.input.end();
    const forward = async (source: Readable, channel: number): Promise<void> => {
      for await (const chunk of source) await this.send(channel, chunk);
    };
    try {
      const [[code]] = await Promise.all([once(child, 'close'), forward(child.stdout, 1), forward(child.stderr, 2)]);
      this.exit(code ?? 137);
    } catch {
      const message = `OCI runtime exec failed: exec: "${program}": executable file not found in $PATH`;
      this.endWith({ status: 'Failure', reason: 'InternalError', message });
    }
  }
}
