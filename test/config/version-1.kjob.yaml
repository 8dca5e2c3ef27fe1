version: 1
image: busybox:1.35
cpu: 0.50
queue: no
restricted: false
mount: [pvc/scratch:/scratch]
label: release=1.20
env:
  AGENT: 007
  COUNTRY: no
  RATE: 1e3
  on: 1.10
  EMPTY: ''
  WHO: Zoë
overrides:
  spec: { template: { spec: { hostIPC: yes, securityContext: { runAsUser: 1000 }, hostname: '1' } } }
profiles:
  small: &small
    memory: 1Gi
    matrix:
      LR: [0.10, 1e-3]
  007:
    memory: 2Gi
    <<: *small
