import { describe, expect } from 'vitest';
import { findFlag } from '../../src/cli/spellings.ts';
import { closestFlag } from '../../src/cli/unknown.ts';
import { CATALOG } from '../../src/commands/catalog.ts';
import { GLOBAL_FLAGS } from '../../src/commands/global-flags.ts';
import { test } from '../support/in-process.ts';

test.for([
  ['run --mem 8G', /unknown flag --mem\. Use --memory/],
  ['run --time=10', /--deadline=90m: a bare number is seconds/],
  ['run --gres=gpu:2', /--gpu=2/],
  ['run -pgpu', /unknown flag -p\. Use --queue/],
  ['run -N2', /Use --nodes/],
  ['run -J train', /kubectl kjob run NAME/],
  ['run --restart=Never', /--retries/],
  ['run --rn', /--rn\. See kubectl kjob run --help/],
  ['list -p gpu', /Use --queue/],
  ['logs a -p', /Every attempt is printed/],
  ['status a -p', /-p\. See kubectl kjob status --help/],
  ['squeue --me', /unknown command "squeue"\. Use kubectl kjob list\./],
  ['describe a', /Use kubectl kjob status\./],
  ['cancel a', /Use kubectl kjob delete\./],
  ['help apply', /Use kubectl kjob run\./],
])('%s is refused with what to write', async ([line, stderr], { kjob }) => {
  await kjob(line).expect({ code: 125, stdout: '', stderr });
});

describe.each(Object.keys(CATALOG))('%s', async (name) => {
  const table = { ...(await CATALOG[name].load()).default.flags, ...GLOBAL_FLAGS };
  const hints = (await CATALOG[name].loadFlagHints?.()) ?? [];

  test('has hints only for flags that it lacks, and they name only flags and commands that exist', () => {
    const typed = hints.flatMap((hint) => hint.typed);
    expect(typed.filter((option, index) => findFlag(option, table) || typed.indexOf(option) < index)).toEqual([]);
    expect((CATALOG[name].suggestFor ?? []).filter((other) => other in CATALOG)).toEqual([]);
    for (const { use, advice } of hints) {
      if (use) expect(advice).toContain(`--${use}`);
      for (const [option] of advice.matchAll(/--[a-z][-a-z]*/g)) expect(findFlag(option, table), advice).toBeDefined();
      for (const [, command] of advice.matchAll(/kubectl kjob (\w+)/g)) expect(CATALOG).toHaveProperty(command);
    }
  });

  test('never suggests a flag that deletes or replaces', () => {
    const dangerous = Object.keys(table).filter((flag) => /^(rm|replace|yes|ttl|insecure)\b/.test(flag));
    const suggested = dangerous
      .flatMap((flag) => [`${flag}x`, flag.slice(0, -1)])
      .map((typo) => closestFlag(typo, table));
    expect(suggested.filter((flag) => dangerous.includes(flag))).toEqual([]);
  });
});
