# Container images, made without a registry: one layer of busybox and, for the add-ons, a Python environment.

readonly RAY_VERSION=2.52.1

# Makes the root folder of an image that has only busybox.
make_busybox_root() {
  local root=$1 applet
  mkdir -p "$root"/{bin,etc,tmp}
  chmod 1777 "$root/tmp"
  cp "$CLUSTER_TOOLS/debian/bin/busybox" "$root/bin/"
  for applet in $("$root/bin/busybox" --list | grep -vx busybox); do ln -s busybox "$root/bin/$applet"; done
}

# Turns FOLDER/root into the files of `docker save`, beside it. CONFIG and TAGS are JSON.
pack_image() (
  local config=$2 tags=$3
  cd "$1"
  tar -C root -cf layer.tar .
  cat >config.json <<JSON
{"os": "linux", "architecture": "$(dpkg --print-architecture)", "config": $config,
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(openssl sha256 -r layer.tar | cut -c-64)"]}}
JSON
  echo "[{\"Config\": \"config.json\", \"Layers\": [\"layer.tar\"], \"RepoTags\": $tags}]" >manifest.json
)

# Makes image `python:test`, which has PyTorch and tqdm, or `ray:test`.
install_image() {
  local name=$1 folder=$ADDON_HOME/$1-image
  local variables='"PATH=/opt/env/bin:/bin", "LANG=C.UTF-8"'
  [[ -s $folder/manifest.json ]] && return
  rm -rf "$folder"
  make_busybox_root "$folder/root"
  add_system_files "$folder/root"
  case $name in
    python) make_environment "$folder/root" 'pytorch-cpu tqdm' ;;
    ray)
      variables+=', "RAY_USAGE_STATS_ENABLED=0"'
      # On a busy machine the dashboard misses its usual limits, and is not started again.
      variables+=', "RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT=300", "RAY_DASHBOARD_STARTUP_TIMEOUT_S=300"'
      # KubeRay's probes run `wget -T`, at which busybox's crashes.
      command -v wget >/dev/null || apt-get install -y -qq wget >/dev/null
      add_host_program "$folder/root" /usr/bin/wget
      make_environment "$folder/root" pip "ray[default]==$RAY_VERSION"
      # Without this file, Ray asks the clouds' metadata addresses where it runs, even with its statistics off.
      echo '{}' >"$folder/root/root/ray_bootstrap_config.yaml"
      ;;
  esac
  pack_image "$folder" "{\"Env\": [$variables], \"Cmd\": [\"python\"]}" "[\"$name:test\"]"
  rm -r "$folder/root"
}

# KubeRay starts Ray with bash, and Python's packages expect the system's C and C++ libraries.
add_system_files() {
  local root=$1 libraries
  libraries=$(dirname "$(ldd /bin/bash | awk '/libc\.so/ { print $3 }')")
  mkdir -p "$root"/{opt,root,usr/bin}
  add_host_program "$root" /bin/bash
  ln -s /bin/busybox "$root/usr/bin/env"
  cp --parents -t "$root" "$libraries"/lib{m.so.6,dl.so.2,pthread.so.0,rt.so.1,util.so.1,resolv.so.2,gcc_s.so.1,stdc++.so.6}
  echo root:x:0:0:root:/root:/bin/sh >"$root/etc/passwd"
}

add_host_program() {
  cp --remove-destination "$2" "$1/bin/"
  ldd "$2" | grep -o '/[^ ]*' | xargs cp --parents -t "$1"
}

# Scripts name their interpreter by its full path, so the environment is made at the path that it has in the image.
make_environment() {
  unshare --mount bash -ec '
    mount --bind "$0/opt" /opt
    micromamba create -y -q -p /opt/env -c conda-forge python=3.12 $1
    if [[ $2 ]]; then /opt/env/bin/pip install -q --no-cache-dir --root-user-action=ignore "$2"; fi' "$1" "$2" "${3:-}"
}

# Imports an image that install_image has made into the running node.
load_image() {
  tar -C "$ADDON_HOME/$1-image" -c manifest.json config.json layer.tar | inside ctr --namespace k8s.io images import -
  # The tests find the image in the node's status, which the kubelet brings up to date every 30 s.
  wait_for "image $1:test" node_has_image "$1:test"
}

node_has_image() {
  [[ $(kubectl get node node-1 -o jsonpath='{.status.images}') == *"/$1"* ]]
}
