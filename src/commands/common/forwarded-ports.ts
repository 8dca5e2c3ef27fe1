import type { ForwardedPort } from '../../streams/forward/listen.ts';
import type { App } from '../app.ts';

/** A port that kjob picked is printed even with `--quiet`, since nothing else names it. */
export function announcePorts(app: App, ports: readonly ForwardedPort[], { quiet }: { quiet: boolean }): void {
  for (const { url, remote, local } of ports) {
    const message = `forwarding ${url} to port ${remote}`;
    app.report({ type: 'notice', job: null, message, isWarning: quiet && local === 0 });
  }
}
