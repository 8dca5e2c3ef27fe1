import { expect, test } from 'vitest';
import { companionDifference } from '../../src/manifest/companions.ts';

const RBAC = 'rbac.authorization.k8s.io';
const role = (...rules) => ({ kind: 'Role', rules });
const rule = (more?) => ({ apiGroups: [''], resources: ['pods'], verbs: ['get', 'list'], ...more });
const binding = (subject, roleRef = {}) => ({
  kind: 'RoleBinding',
  metadata: { namespace: 'ml' },
  roleRef: { kind: 'Role', name: 'reader', ...roleRef },
  subjects: [{ kind: 'ServiceAccount', name: 'ci', ...subject }],
});
const network = (spec) => ({ kind: 'NetworkPolicy', spec });
const budget = (spec) => ({ kind: 'PodDisruptionBudget', spec });
const devices = (more?) => ({ devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: 'gpu', ...more } }] } });
const claim = (more?) => ({ kind: 'ResourceClaim', spec: devices(more) });
const ONE = { allocationMode: 'ExactCount', count: 1 };

test.each([
  [role(rule({ resourceNames: [] })), role(rule({ verbs: ['list', 'get'] }))],
  [role(), { kind: 'Role', rules: null }],
  [binding({ apiGroup: '' }), binding({ namespace: 'ml' }, { apiGroup: RBAC })],
  [binding({ kind: 'User' }), binding({ kind: 'User', apiGroup: RBAC })],
  [network({ podSelector: { matchLabels: {} }, ingress: [] }), network({ podSelector: {}, policyTypes: ['Ingress'] })],
  [
    network({ egress: [{ ports: [{ port: 53 }] }] }),
    network({ egress: [{ ports: [{ protocol: 'TCP', port: 53 }] }], policyTypes: ['Ingress', 'Egress'] }),
  ],
  [budget({ maxUnavailable: 0, selector: {} }), { ...budget({ selector: {}, maxUnavailable: 0 }), status: { a: 1 } }],
  [claim(), claim(ONE)],
  [
    claim({ capacity: { requests: { memory: '1024Mi' } } }),
    claim({ ...ONE, capacity: { requests: { memory: '1Gi' } } }),
  ],
  [
    { kind: 'ResourceClaimTemplate', spec: { spec: devices() } },
    { kind: 'ResourceClaimTemplate', spec: { metadata: { creationTimestamp: null }, spec: devices(ONE) } },
  ],
])("the server's defaults make no difference: %j", (planned, existing) => {
  expect(companionDifference(planned, existing)).toBeUndefined();
});

test.each([
  [role(rule()), role(rule({ resourceNames: ['one'] })), 'rules'],
  [role(rule()), role(rule({ apiGroups: ['apps'] })), 'rules'],
  [role(), role(rule()), 'rules'],
  [binding({}), binding({ namespace: 'other' }), 'subjects'],
  [binding({}), binding({}, { kind: 'ClusterRole' }), 'roleRef.kind'],
  [
    network({}),
    network({ podSelector: { matchLabels: { protocol: 'TCP' } } }),
    'spec.podSelector.matchLabels.protocol',
  ],
  [network({}), network({ ingress: [{}] }), 'spec.ingress'],
  [
    network({ ingress: [{ from: [{ podSelector: {} }] }] }),
    network({ ingress: [{ from: [{ namespaceSelector: {} }] }] }),
    'spec.ingress',
  ],
  [budget({ maxUnavailable: 0 }), budget({ maxUnavailable: 1 }), 'spec.maxUnavailable'],
  [budget({ selector: {} }), budget({}), 'spec.selector'],
  [claim(), claim({ ...ONE, count: 2 }), 'spec.devices.requests'],
])('what changes the meaning is a difference, either way round: %j', (one, other, path) => {
  expect([companionDifference(one, other), companionDifference(other, one)]).toEqual([path, path]);
});
