apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  anonymous: { enabled: false }
  x509: { clientCAFile: '@PKI@/ca.crt' }
tlsCertFile: '@PKI@/server.crt'
tlsPrivateKeyFile: '@PKI@/server.key'
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
makeIPTablesUtilChains: false
hairpinMode: none
resolvConf: ''
clusterDNS: [198.19.0.10]
clusterDomain: cluster.local
imageGCHighThresholdPercent: 100
evictionHard: { memory.available: 50Mi, nodefs.available: 50Mi }
maxPods: 250
volumePluginDir: /run/volume-plugins # the default would be created on the host
