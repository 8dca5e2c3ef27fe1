apiVersion: config.trainer.kubeflow.org/v1alpha1
kind: Configuration
certManagement: { enable: false }
leaderElection: { leaderElect: false }
webhook: { port: 9445 }
metrics: { bindAddress: '0' }
health: { healthProbeBindAddress: 127.0.0.1:8092 }
