import { expect, test } from 'vitest';
import { refusal } from './planning.ts';

const untouchable = () => Promise.reject(new Error('the cluster was asked'));
const NO_CLUSTER = { serverMinor: untouchable, getObject: untouchable, findObject: untouchable };

test.each([
  ['-f a.yaml', /--filename cannot be used with --from/],
  ['--image=', /--image is empty/],
  ['--queue=', /--queue is empty/],
  ['Train', /"Train" cannot be the name of a Job.*lower-case/],
  ['--retries=two', /--retries "two" is not a valid number.*0 or more/],
  ['--retries=-1', /--retries "-1"/],
  ['--retries=99999999999', /0 to 2147483647/],
  ['--array=0', /--array "0".*1 to 100000/],
  ['--gpu=0.5', /--gpu "0.5"/],
  ['--memory=8', /--memory "8" means 8 bytes.*8Gi/],
  ['--limit=memory=512m', /--limit memory "512m".*512Mi/],
  ['--request=cpu', /--request "cpu" is not a key and a value/],
  ['--deadline=soon', /--deadline "soon" is not a duration/],
  ['--ttl=99999d', /longer than Kubernetes allows/],
  ['-e UNSET', /--env "UNSET" is not set in your environment/],
  ['-e constructor', /"constructor" is not set/],
  ['-e É=b', /"É" is not the name of a variable/],
  ['--secret-env=A:B=b', /a name has only letters/],
  ['--secret-env=..data=b', /a name has only letters/],
  ['--label=Example.com/team=a', /not a valid key.*lower-case/],
  ['--annotation=Example_com/team=a', /not a valid key/],
  ['--array=0-9%2', /Write --array=10 for the indexes 0 to 9/],
  ['-e A=1 --secret-env A=2', /"A" is also given with --env/],
  ['--env-from=db', /secret\/NAME or configmap\/NAME/],
  ['--mount=pvc/data', /pvc\/data:\/data/],
  ['--mount=pvc/data:data', /"data" is not an absolute path/],
  ['--mount=nfs/data:/data', /pvc\/NAME or secret\/NAME or configmap\/NAME/],
  ['--workdir=app', /not an absolute path/],
  ['--label=team=a/b', /"a\/b" cannot be the value of a label/],
  ['--label=-x=a', /"-x" is not a valid key/],
  ['--label=kubectl-kjob/sweep=a', /set by kjob itself/],
  ['--toleration=gpu:Never', /unknown effect.*NoSchedule/],
  ['--overrides={spec}', /--overrides is not JSON/],
  ['--overrides=[]', /not a JSON object/],
  ['--no-rerun --queue=gpu', /--no-rerun cannot be used with --queue/],
  ['--no-rerun --retries=1', /--retries 1 cannot be used with --no-rerun/],
  ['--nodes=2 --array=2', /--nodes cannot be used with --array/],
  ['--array=2 --completions=2', /--array cannot be used with --completions/],
  ['--only-failed --matrix=A=1', /--reattach --replace-failed/],
  ['--result=out.json', /not an absolute path/],
  ['--result=/out/', /is a folder/],
  ['--result-via=sidecar', /needs --result/],
  ['--params=- --env-file=-', /stdin .* more than once/],
  ['--matrix=A=1 --matrix=A=2', /"A" is given twice/],
  ['--matrix=A=1,,2', /has an empty value/],
  ['--matrix=1,2', /not a key and a value/],
])('%s is refused before any request', async (flags, message) => {
  expect(await refusal(`--from=job/old ${flags}`, NO_CLUSTER)).toMatch(message);
});

test.each([
  ['train', /nothing to run.*--image/],
  ['--from=nightly', /cronjob\/NAME or job\/NAME/],
  ['--from=job/../secrets/db', /not a valid name/],
  ['--from=cronjob/nightly --only-failed', /needs --from job\/NAME/],
])('%s names no source', async (line, message) => {
  expect(await refusal(line, NO_CLUSTER)).toMatch(message);
});

test.each(['ghp_hunter2', 'hunter2+/x==', '=hunter2', 'BAD NAME=hunter2'])(
  'a mistaken --secret-env %s is not quoted',
  async (text) => {
    expect(await refusal(['--image=x', `--secret-env=${text}`])).toMatch(/^a --secret-env is neither(?!.*hunter2)/);
  },
);

test('an unset --secret-env is named', async () => {
  expect(await refusal('--image=x --secret-env=HF_TOKEN')).toMatch(/"HF_TOKEN" is not set/);
});
