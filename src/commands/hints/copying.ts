import type { FlagHint } from '../../support/flags.ts';

/** The options of cp, scp, rsync and kubectl cp. */
// prettier-ignore
export const CP_HINTS: readonly FlagHint[] = [
  { typed: ['-r', '-R', '--recursive'], advice: 'Leave it out: a folder is always copied whole.' },
  { typed: ['-a', '--archive', '-p', '--preserve', '--no-preserve'], advice: 'Leave it out: modes and links are kept, and owners and times are not.' },
  { typed: ['-f', '--force'], advice: 'Leave it out: existing files are replaced.' },
  { typed: ['--retries'], advice: 'Leave it out: a copy resumes by itself after a broken connection.' },
  { typed: ['-P', '--progress', '--partial', '--checksum'], advice: 'Leave it out: every copy is checked, and shows its progress on a terminal.' },
  { typed: ['--parents', '--mkdir'], use: 'mkpath', advice: 'Use --mkpath to create the folders that lead to the destination.' },
  { typed: ['-T', '--no-target-directory'], advice: 'To copy what is in a folder, write it as DIR/.' },
  { typed: ['--image'], use: 'helper-image', advice: 'Use --helper-image=IMAGE.' },
];
