# Logs every request except those of the administrator and the components,
# so that a test can count and check a client's calls.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - level: None
    users: [admin, 'system:apiserver']
  - level: Metadata
