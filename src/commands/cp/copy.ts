import { download } from '../../streams/copy/download.ts';
import { checkLocalDestination } from '../../streams/copy/local-destination.ts';
import { LocalSource } from '../../streams/copy/local-source.ts';
import type { CopyRequest } from '../../streams/copy/location.ts';
import { CopyProgress } from '../../streams/copy/progress.ts';
import { RemoteShell } from '../../streams/copy/remote-shell.ts';
import { upload } from '../../streams/copy/upload.ts';
import { formatDuration } from '../../support/duration.ts';
import { freeBuffersEarly } from '../../support/heap.ts';
import { counted, formatBytes } from '../../support/text.ts';
import type { App } from '../app.ts';
import { reconnectTimeoutOf } from '../common/flags.ts';
import type { CpFlags } from './flags.ts';
import { withRemoteSide } from './remote-side.ts';

export async function copy(app: App, request: CopyRequest, flags: CpFlags): Promise<void> {
  const { console, host } = app;
  const warn = (message: string): void => console.sayEvenIfQuiet(`warning: ${message}`, console.colors.yellow);
  // A mistyped local path is refused before anything is created.
  const source = request.direction === 'upload' ? new LocalSource(request.local, warn) : undefined;
  if (!source) checkLocalDestination(request.local, flags.mkpath, host.platform);
  const connected = await app.connect({ reconnectTimeoutMs: reconnectTimeoutOf(flags) });
  await withRemoteSide(app, connected, request, flags, async (side, remotePath) => {
    const startedAt = host.clock.now();
    let lastBreakAt = -Infinity;
    const onBreak = (message: string): void => {
      // Several streams break together.
      if (host.clock.now() - lastBreakAt > 1000) console.say(`${message}; resuming`, console.colors.yellow);
      lastBreakAt = host.clock.now();
    };
    const options = {
      shell: new RemoteShell(connected.cluster, side, onBreak),
      localPath: request.local,
      remotePath,
      makesPath: flags.mkpath,
      progress: new CopyProgress(host.clock, (text) => console.showProgress(text)),
      warn,
      host,
    };
    if (!source) freeBuffersEarly();
    const copying = source ? upload(source, options) : download(options);
    const { files, bytes, destination } = await copying.finally(() => console.showProgress());
    const took = formatDuration(Math.max(1000, host.clock.now() - startedAt));
    console.say(`copied ${counted(files, 'file')} (${formatBytes(bytes)}) to ${destination} in ${took}`);
  });
}
