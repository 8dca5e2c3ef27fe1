apiVersion: v1
kind: Namespace
metadata: { name: kueue-system }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: kueue }
webhooks:
  - name: mjob.kb.io
    clientConfig: { url: 'https://127.0.0.1:9443/mutate-batch-v1-job', caBundle: '@CA@' }
    rules: [{ apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE] }]
    admissionReviewVersions: [v1]
    sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: kueue }
webhooks:
  - name: vjob.kb.io
    clientConfig: { url: 'https://127.0.0.1:9443/validate-batch-v1-job', caBundle: '@CA@' }
    rules: [{ apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE] }]
    admissionReviewVersions: [v1]
    sideEffects: None
---
apiVersion: v1
kind: Service
metadata: { name: visibility, namespace: kueue-system }
spec: { type: ExternalName, externalName: localhost }
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1beta2.visibility.kueue.x-k8s.io }
spec:
  group: visibility.kueue.x-k8s.io
  version: v1beta2
  service: { name: visibility, namespace: kueue-system, port: 8082 }
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 100
  versionPriority: 100
