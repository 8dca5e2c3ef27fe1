#!/usr/bin/env bash
# The node: all components, in one set of Linux namespaces with no outside network. They exit with this process.
set -euo pipefail

source "$(dirname "$0")/common.sh"
source "$(dirname "$0")/kueue.sh"
source "$(dirname "$0")/addons.sh"
source "$(dirname "$0")/images.sh"
readonly pki=$CLUSTER_STATE/pki
export KUBECONFIG=$CLUSTER_STATE/kubeconfig-inside

# Containers' cgroups nest under the caller's, so they stay within the caller's limits.
enter_own_cgroups() {
  local controller dir setting
  for controller in "${CGROUP_CONTROLLERS[@]}"; do
    dir=/sys/fs/cgroup/$controller$(awk -F: -v c="$controller" '$2 == c { print $3 }' /proc/self/cgroup)
    dir=${dir%/}/kjob-cluster-$CLUSTER_PORT
    mkdir -p "$dir" && echo "$dir" >>"$CLUSTER_STATE/cgroups"
    if [[ $controller == cpuset ]]; then
      for setting in cpus mems; do cat "$dir/../cpuset.$setting" >"$dir/cpuset.$setting"; done
    fi
    echo $$ >"$dir/cgroup.procs"
  done
}

isolate() {
  local dir controller setting
  hostname node-1
  for dir in /run /var/lib /var/log /opt; do
    mkdir -p "$CLUSTER_STATE/root$dir" && mount --bind "$CLUSTER_STATE/root$dir" "$dir"
  done
  umount -R /sys/fs/cgroup && mount -t tmpfs cgroups /sys/fs/cgroup
  for controller in "${CGROUP_CONTROLLERS[@]}"; do
    mkdir "/sys/fs/cgroup/$controller" && mount -t cgroup -o "$controller" cgroup "/sys/fs/cgroup/$controller"
  done
  # The kubelet rewrites these machine-wide settings at start; give it copies.
  for setting in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} kernel/keys/root_max{keys,bytes}; do
    cat "/proc/sys/$setting" >"/run/${setting//\//.}" && mount --bind "/run/${setting//\//.}" "/proc/sys/$setting"
  done
  ip link set lo up
  ip link add cni0 type bridge
  ip address add "$NODE_IP/16" dev cni0
  ip address add "$API_SERVICE_IP/32" dev cni0
  ip address add "$DNS_IP/32" dev cni0
  ip link set cni0 up
}

supervise() {
  local name=$1 pids=$CLUSTER_STATE/pids
  shift
  while :; do
    "$@" >>"$CLUSTER_STATE/logs/$name.log" 2>&1 &
    echo $! >"$pids/$name"
    wait $! || true
    sleep "$(cat "$pids/$name.delay" 2>/dev/null || echo 1)"
    rm -f "$pids/$name.delay"
  done &
}

start_control_plane() {
  supervise etcd etcd --data-dir /var/lib/etcd --unsafe-no-fsync
  supervise apiserver kube-apiserver --etcd-servers=http://127.0.0.1:2379 --secure-port=443 \
    --advertise-address="$NODE_IP" --service-cluster-ip-range="${API_SERVICE_IP%.1}.0/24" \
    --authorization-mode=RBAC --client-ca-file="$pki/ca.crt" \
    --tls-cert-file="$pki/server.crt" --tls-private-key-file="$pki/server.key" \
    --service-account-issuer=https://kubernetes.default.svc \
    --service-account-key-file="$pki/tokens.key" --service-account-signing-key-file="$pki/tokens.key" \
    --kubelet-client-certificate="$pki/admin.crt" --kubelet-client-key="$pki/admin.key" \
    --kubelet-preferred-address-types=InternalIP \
    --proxy-client-cert-file="$pki/proxy.crt" --proxy-client-key-file="$pki/proxy.key" \
    --requestheader-client-ca-file="$pki/proxy-ca.crt" --requestheader-allowed-names=front-proxy \
    --requestheader-username-headers=X-Remote-User --requestheader-group-headers=X-Remote-Group \
    --requestheader-extra-headers-prefix=X-Remote-Extra- \
    --audit-policy-file="$(dirname "$0")/../config/audit.yaml" --audit-log-path="$CLUSTER_STATE/logs/audit.jsonl"
  supervise socket socat "UNIX-LISTEN:$CLUSTER_STATE/api.sock,unlink-early,fork,backlog=512" TCP:127.0.0.1:443,nodelay
  wait_for "the API server" kubectl get --raw /readyz
  supervise controller-manager kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false \
    --secure-port=0 --root-ca-file="$pki/ca.crt" --service-account-private-key-file="$pki/tokens.key" \
    --kube-api-qps=200 --kube-api-burst=400 --flex-volume-plugin-dir=/run/volume-plugins
  supervise scheduler kube-scheduler --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0
}

start_kubelet() {
  local file
  mkdir -p /run/config/cni
  for file in containerd.toml kubelet.yaml cni/pods.conflist; do
    sed "s|@TOOLS@|$CLUSTER_TOOLS|; s|@PKI@|$pki|" "$(dirname "$0")/../config/${file#cni/}" >"/run/config/$file"
  done
  supervise containerd containerd --config /run/config/containerd.toml
  wait_for containerd ctr version
  import_images
  supervise kubelet kubelet --config=/run/config/kubelet.yaml --kubeconfig="$KUBECONFIG" --node-ip="$NODE_IP" \
    --container-runtime-endpoint=unix:///run/containerd/containerd.sock
}

# One image made from Debian's busybox serves both as busybox:1.35 and as the pod sandbox.
import_images() {
  make_busybox_root /run/image/root
  pack_image /run/image '{"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "trap exit TERM; sleep 2147483647 & wait"]}' \
    '["busybox:1.35", "sandbox:1"]'
  tar -C /run/image -c manifest.json config.json layer.tar | ctr --namespace k8s.io images import -
  touch "$CLUSTER_STATE/images-ready"
}

if [[ $$ != 1 ]]; then
  enter_own_cgroups
  exec unshare --net --mount --uts --ipc --cgroup --pid --fork --kill-child --mount-proc "$0"
fi
isolate
start_control_plane
start_kubelet
start_addons
if [[ $KUEUE_VERSION != none ]]; then start_kueue; fi
wait
