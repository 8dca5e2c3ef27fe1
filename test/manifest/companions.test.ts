import { expect, test } from 'vitest';
import { companionDifference } from '../../src/manifest/companions.ts';
import { redacted } from '../../src/manifest/redact.ts';

const SERVICE = {
  clusterIP: '10.0.0.9',
  type: 'ClusterIP',
  selector: { a: '1' },
  ports: [{ port: 80, targetPort: 80, protocol: 'TCP' }],
};
const claim = (storage, rest) => ({
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, ...rest },
});

test.each([
  ['ConfigMap', { data: { a: '1' } }, { data: { a: '1' } }, undefined],
  ['ConfigMap', { data: {} }, {}, undefined],
  ['ConfigMap', { data: { a: '' } }, { data: { a: '2' } }, 'data.a'],
  ['ConfigMap', { data: { a: '1' } }, { data: { a: '1', b: '2' } }, 'data.b'],
  ['ConfigMap', { binaryData: { a: 'AA==' } }, { binaryData: { a: 'AQ==' } }, 'binaryData.a'],
  ['Secret', { data: { a: 'b2xk' }, stringData: { a: 'new' } }, { type: 'Opaque', data: { a: 'bmV3' } }, undefined],
  ['Secret', { data: { a: 'bm\nV3' } }, { type: 'Opaque', data: { a: 'bmV3' } }, undefined],
  ['Secret', { stringData: { a: 'old' } }, { type: 'Opaque', data: { a: 'bmV3' } }, 'data.a'],
  ['Secret', {}, { type: 'kubernetes.io/tls' }, 'type'],
  [
    'Service',
    { spec: { selector: { a: '1' }, ports: [{ port: 80 }], publishNotReadyAddresses: false } },
    { spec: SERVICE },
    undefined,
  ],
  ['Service', { spec: { selector: { a: '1' }, ports: [{ port: 81 }] } }, { spec: SERVICE }, 'spec.ports'],
  ['Service', { spec: { ports: [{ port: 80 }] } }, { spec: SERVICE }, 'spec.selector'],
  ['Service', { spec: { selector: { a: '1' } } }, { spec: { ...SERVICE, clusterIP: 'None' } }, 'spec.clusterIP'],
  ['PersistentVolumeClaim', claim('1024Mi'), claim('1Gi', { volumeName: 'pv', storageClassName: 'ssd' }), undefined],
  ['PersistentVolumeClaim', claim('1G'), claim('1Gi'), 'spec.resources.requests.storage'],
  [
    'PersistentVolumeClaim',
    claim('1Gi', { storageClassName: '' }),
    claim('1Gi', { storageClassName: 'ssd' }),
    'spec.storageClassName',
  ],
  [
    'ServiceAccount',
    { imagePullSecrets: [{ name: 'a' }] },
    { imagePullSecrets: [{ name: 'b' }, { name: 'a' }] },
    undefined,
  ],
  ['ServiceAccount', { automountServiceAccountToken: false }, {}, 'automountServiceAccountToken'],
  [
    'ServiceAccount',
    { metadata: { annotations: { role: 'a' } } },
    { metadata: { annotations: { role: 'b' } } },
    'metadata.annotations.role',
  ],
])('%s %j against %j differs in %s', (kind, planned, existing, field) => {
  expect(companionDifference({ kind, ...planned }, { kind, metadata: { uid: 'u' }, ...existing })).toBe(field);
});

test('no value of a Secret survives redaction, wherever it was put', () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"stringData":{"a":"hunter2"}}' };
  const secret = {
    kind: 'Secret',
    metadata: { name: 'db', annotations },
    data: { a: 'hunter2' },
    stringData: { b: 'hunter2' },
    stringdata: ['hunter2'],
  };
  expect(JSON.stringify(redacted(secret))).not.toContain('hunter2');
  expect(redacted(secret)).toMatchObject({ metadata: { name: 'db' }, data: { a: '<redacted>' } });
  expect(secret.data.a).toBe('hunter2');
});

test('other kinds are shown whole', () => {
  const configMap = { kind: 'ConfigMap', data: { a: '1' } };
  expect(redacted(configMap)).toEqual(configMap);
});
