import { expect, test } from 'vitest';
import { trim } from '../../src/objects/trim.ts';
import { withoutCredentials } from '../../src/state/credentials.ts';
import { programOf } from '../../src/state/program.ts';

const programIn = (spec, pods = []) =>
  programOf({
    job: trim('jobs', { spec: { template: { spec } } }),
    pods: pods.map((pod) => ({ pod: trim('pods', { spec: pod }) })),
  });

test('the command is what the program gets, but for references to variables', () => {
  const env = [{ name: 'PASS', value: 'letmein' }];
  const main = { name: 'main', image: 'python', command: ['sh', '-c'], args: ['echo $$(date) $$$$ $(PASS)'], env };
  expect(programIn({ containers: [main] })).toEqual({
    image: 'python',
    command: ['sh', '-c', 'echo $(date) $$ $(PASS)'],
    requests: { cpuCores: null, memoryBytes: null, gpus: 0 },
  });
});

test('the wrapper of --log-to is not part of the command', () => {
  const command = ['/bin/sh', '-c', 'script', 'kjob-log-to', '/folder', '--', 'train', '--', 'x'];
  expect(programIn({ containers: [{ name: 'main', command }] }).command).toEqual(['train', '--', 'x']);
});

test("requests add up over the user's containers that run together, and default to limits", () => {
  const asking = (name, requests, more) => ({ name, resources: { requests }, ...more });
  const spec = {
    initContainers: [
      asking('prepare', { cpu: '9' }),
      asking('proxy', { cpu: '100m' }, { restartPolicy: 'Always' }),
      asking('kjob-result', { memory: '64Mi' }, { restartPolicy: 'Always' }),
    ],
    containers: [
      {
        name: 'main',
        resources: { requests: { cpu: '200m' }, limits: { cpu: '4', memory: '1Gi', 'amd.com/gpu': '2' } },
      },
    ],
  };
  expect(programIn(spec).requests).toEqual({ cpuCores: 0.3, memoryBytes: 2 ** 30, gpus: 2 });
  const defaulted = { containers: [asking('main', { memory: '1Ki' })] };
  expect(programIn({ containers: [{ name: 'main' }] }, [defaulted]).requests.memoryBytes).toBe(1024);
});

test.each([
  [
    ['--hf-token=abc', '--lr=1'],
    ['--hf-token=<redacted>', '--lr=1'],
  ],
  [
    ['--password', 'a b', 'next'],
    ['--password', '<redacted>', 'next'],
  ],
  [
    ['env', 'WANDB_API_KEY=a b', 'db.password=c'],
    ['env', 'WANDB_API_KEY=<redacted>', 'db.password=<redacted>'],
  ],
  [
    ['-c', 'TOKEN="a b" run --api-key c; go'],
    ['-c', 'TOKEN=<redacted> run --api-key <redacted>; go'],
  ],
  [
    ['postgres://me:abc@db/x', 'Authorization: Bearer abc'],
    ['postgres://me:<redacted>@db/x', 'Authorization: Bearer <redacted>'],
  ],
  [['https://host/?token=abc&page=2'], ['https://host/?token=<redacted>&page=2']],
])('a credential in %j is hidden', (command, shown) => {
  expect(withoutCredentials(command)).toEqual(shown);
});

test.each([
  [['--max-tokens=5', '--tokenizer', 'bert', '--eos-token=</s>', '--key=loss', '--token-file=/run/t']],
  [['--token=$(TOKEN)', '--token', '$(TOKEN)', '--use-token', '--verbose']],
  [['-c', 'login --password "$PASS"; TOKEN=$(cat t) git clone https://me:$PASS@host']],
  [['git@host:team/repo', 'https://host:8080/@me']],
])('%j is shown as it is', (command) => {
  expect(withoutCredentials(command)).toEqual(command);
});
