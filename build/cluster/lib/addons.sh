# DNS, and the optional controllers and images that CLUSTER_ADDONS names.

readonly ADDONS="jobset metrics trainer ray python"
readonly ADDON_HOME=$CLUSTER_TOOLS/addons

# The three operators are the versions that Kueue 0.17 is built against.
readonly JOBSET_MODULE=sigs.k8s.io/jobset@v0.11.1
readonly TRAINER_MODULE=github.com/kubeflow/trainer/v2@v2.2.0
readonly KUBERAY_MODULE=github.com/ray-project/kuberay/ray-operator@v1.6.0
readonly METRICS_MODULE=sigs.k8s.io/metrics-server@v0.8.1

has_addon() {
  [[ " $CLUSTER_ADDONS " == *" $1 "* ]]
}

check_addons() {
  local name
  for name in $CLUSTER_ADDONS; do
    [[ " $ADDONS " == *" $name "* ]] || fail "unknown add-on '$name' in CLUSTER_ADDONS; choose from: $ADDONS"
  done
  if has_addon trainer && ! has_addon jobset; then fail "add-on trainer needs jobset too"; fi
}

install_addons() {
  check_addons
  [[ -x $ADDON_HOME/dns/bin/coredns ]] || micromamba create -y -q -p "$ADDON_HOME/dns" -c conda-forge coredns
  install_controller jobset "$JOBSET_MODULE" '' config/components/crd/bases
  install_controller metrics "$METRICS_MODULE" /cmd/metrics-server
  install_controller trainer "$TRAINER_MODULE" /cmd/trainer-controller-manager manifests/base/crds
  install_controller ray "$KUBERAY_MODULE" '' config/crd/bases
  if has_addon python; then install_image python; fi
  if has_addon ray; then install_image ray; fi
}

# Builds a module's program. Its CRDs are linked from the module's source, so that the two always match.
install_controller() {
  local name=$1 module=$2 folder=$3 crds=${4:-} package
  has_addon "$name" || return 0
  package=${module%@*}$folder
  [[ -x $ADDON_HOME/${package##*/} && (-z $crds || -d $ADDON_HOME/$name-crds) ]] && return
  CGO_ENABLED=0 GOBIN=$ADDON_HOME go install "$package@${module#*@}"
  if [[ $crds ]]; then ln -sfn "$(go env GOMODCACHE)/$module/$crds" "$ADDON_HOME/$name-crds"; fi
}

# The value of `integrations.frameworks` in Kueue's configuration.
kueue_frameworks() {
  local frameworks=batch/job
  if has_addon jobset; then frameworks+=', jobset.x-k8s.io/jobset'; fi
  if has_addon trainer; then frameworks+=', trainer.kubeflow.org/trainjob'; fi
  if has_addon ray; then frameworks+=', ray.io/rayjob'; fi
  echo "[$frameworks]"
}

# Runs inside the node, before Kueue, which looks for the CRDs when it starts.
start_addons() {
  local config certificates=/run/k8s-webhook-server/serving-certs
  config=$(dirname "$0")/../config
  sed "s|@KUBECONFIG@|$KUBECONFIG|; s|@DNS_IP@|$DNS_IP|" "$config/Corefile" >/run/config/Corefile
  supervise dns "$ADDON_HOME/dns/bin/coredns" -conf /run/config/Corefile
  mkdir -p $certificates && cp "$pki/server.crt" $certificates/tls.crt && cp "$pki/server.key" $certificates/tls.key
  if has_addon jobset; then
    apply_crds jobset
    supervise jobset "$ADDON_HOME/jobset" --config="$config/jobset.yaml" --zap-log-level=info
  fi
  if has_addon trainer; then
    apply_crds trainer
    # It has no setting for its certificates, and reads them from under TMPDIR.
    supervise trainer env TMPDIR=/run "$ADDON_HOME/trainer-controller-manager" --config="$config/trainer.yaml"
  fi
  if has_addon ray; then
    apply_crds ray
    # The node does not use the cluster's DNS, so the operator reaches Ray's dashboard through the API server.
    supervise ray "$ADDON_HOME/ray-operator" --enable-leader-election=false --use-kubernetes-proxy \
      --metrics-addr=0 --health-probe-bind-address=127.0.0.1:8093 --reconcile-concurrency=4
  fi
  if has_addon metrics; then
    supervise metrics "$ADDON_HOME/metrics-server" --secure-port=4443 --metric-resolution=10s --kubelet-request-timeout=5s \
      --tls-cert-file="$pki/server.crt" --tls-private-key-file="$pki/server.key" \
      --kubeconfig="$KUBECONFIG" --authentication-kubeconfig="$KUBECONFIG" --authorization-kubeconfig="$KUBECONFIG" \
      --kubelet-preferred-address-types=InternalIP
  fi
}

apply_crds() {
  local file
  for file in "$ADDON_HOME/$1-crds"/*_*.yaml; do kubectl apply --server-side -f "$file"; done
  wait_for "the CRDs of $1" kubectl wait --for=condition=Established crd --all
}

# Runs on the host, once the node and Kueue are up.
configure_addons() {
  local name
  if has_addon jobset; then
    register_webhooks jobset 9444 jobset.x-k8s.io v1alpha2 jobset
    register_kueue_webhooks jobset.x-k8s.io v1alpha2 jobset
  fi
  if has_addon trainer; then
    register_webhooks trainer 9445 trainer.kubeflow.org v1alpha1 trainjob 'CREATE, UPDATE'
    register_kueue_webhooks trainer.kubeflow.org v1alpha1 trainjob
  fi
  if has_addon ray; then register_kueue_webhooks ray.io v1 rayjob; fi
  if has_addon metrics; then
    kubectl apply -f "$here/config/metrics.yaml"
    wait_for "the metrics API" kubectl get --raw /apis/metrics.k8s.io/v1beta1
  fi
  for name in python ray; do
    if has_addon $name; then load_image $name; fi
  done
}

register_kueue_webhooks() {
  if [[ $KUEUE_VERSION != none ]]; then register_webhooks kueue 9443 "$@"; fi
}

# Registers a controller's two webhooks for one kind, at the paths that controller-runtime gives them.
register_webhooks() {
  local controller=$1 port=$2 group=$3 version=$4 kind=$5 mutated=${6:-CREATE} hook type verb operations
  wait_for "the webhooks of $controller" inside bash -c ": </dev/tcp/127.0.0.1/$port"
  for hook in "Mutating mutate $mutated" 'Validating validate CREATE, UPDATE'; do
    read -r type verb operations <<<"$hook"
    kubectl apply -f - <<YAML
apiVersion: admissionregistration.k8s.io/v1
kind: ${type}WebhookConfiguration
metadata: { name: $controller-$kind }
webhooks:
  - name: $verb.$kind.$controller.test
    clientConfig:
      url: https://127.0.0.1:$port/$verb-${group//./-}-$version-$kind
      caBundle: $(base64 -w0 "$CLUSTER_STATE/pki/ca.crt")
    rules: [{ apiGroups: [$group], apiVersions: [$version], resources: [${kind}s], operations: [$operations] }]
    admissionReviewVersions: [v1]
    sideEffects: None
YAML
  done
}
