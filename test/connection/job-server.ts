import { webServer } from './servers.ts';

export const JOB_PATH = '/apis/batch/v1/namespaces/default/jobs/train';
export const FOUND = { code: 0, stdout: /succeeded/ };

const JOB = {
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'train', namespace: 'default', uid: 'u', creationTimestamp: '2026-01-01T00:00:00Z' },
  spec: { selector: { matchLabels: { job: 'train' } }, template: { spec: { containers: [{ name: 'main' }] } } },
  status: { conditions: [{ type: 'Complete', status: 'True' }] },
};

/** An API server that knows one Job, finished unless `jobStatus` says otherwise, and refuses all else. `jobRequests` are those that asked for it. */
export async function jobServer(sandbox, { accepts = () => true, jobStatus = () => JOB.status, ...options } = {}) {
  const isForJob = ({ url }) => url.split('?')[0].endsWith('/jobs/train');
  const handle = (request, response) => {
    const code = !accepts(request) ? 401 : isForJob(request) ? 200 : 403;
    const failure = { kind: 'Status', status: 'Failure', code, reason: code === 401 ? 'Unauthorized' : 'Forbidden' };
    response
      .writeHead(code, { 'content-type': 'application/json' })
      .end(JSON.stringify(code === 200 ? { ...JOB, status: jobStatus() } : failure));
  };
  const server = await webServer(sandbox, handle, options);
  return { ...server, jobRequests: () => server.requests.filter(isForJob) };
}

export const status = (sandbox, flags = [], options = {}) => sandbox.kjob(['status', 'train', ...flags], options);
