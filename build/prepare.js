// npm runs this before it packs, and when it installs from a git URL, on the machine's own Node.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const npm = (command) => execSync(`npm ${command}`, { stdio: ['ignore', 2, 2] });

// `npm install --global GIT_URL` passes --global on to the install in its clone, which then lacks the devDependencies.
if (!existsSync('node_modules/esbuild')) {
  npm(
    'ci --global=false --prefix . --include=dev --include=optional --install-links=false --ignore-scripts --loglevel=error',
  );
}
npm('run --global=false --prefix . bundle');
