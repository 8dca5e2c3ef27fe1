import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';

test("a stage's user holds only the permissions that it is granted", async ({ stage }) => {
  await stage.shell('kubectl get jobs').expect({ code: 0 });
  await stage.shell('kubectl get secrets').expect({ code: 1, stderr: /forbidden/ });
  await stage.grant([]);
  await stage.shell('kubectl get jobs').expect({ code: 1, stderr: /forbidden/ });
});

test('the audit log shows what the user asked for', async ({ stage }) => {
  await stage.shell('kubectl get pods').expect({ code: 0 });
  expect((await stage.requests()).map(({ verb, objectRef }) => `${verb} ${objectRef?.resource}`)).toContain(
    'list pods',
  );
});

test('the relay intercepts, and refuses', async ({ stage }) => {
  await stage.queue();
  await stage.relay.intercept((exchange) => exchange.pass({ editLine: (line) => line.replace('"main"', '"edited"') }));
  await stage.shell('kubectl get localqueues -o name').expect({ code: 0, stdout: /edited/ });
  stage.relay.refusing = true;
  await stage.shell('kubectl get --raw /version').expect({ code: 1 });
});

test('a terminal shows what runs in it', async ({ stage }) => {
  const terminal = stage.terminal('read -r word; echo "got $word in $(tput cols)"; false');
  terminal.press('hello', 'Enter');
  await terminal.shows(/got hello in 120/, /exited with 1/);
});
