# `npm run release` writes dist/plugin.yaml from this file, with the true version, addresses and checksums.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: kjob
spec:
  version: v0.0.0
  shortDescription: Run a Job and follow it to its end
  description: |
    Submits a Job, says why it waits, prints the logs of all its pods and
    attempts, and exits with the Job's result. It follows a Job through
    Kueue's queues and preemptions, and works without Kueue too.
  caveats: |
    To set up tab completion, run: kubectl kjob completion --help
  platforms:
    - selector:
        matchLabels: { os: linux, arch: amd64 }
      uri: kubectl-kjob_linux_amd64.tar.gz
      sha256: '0000000000000000000000000000000000000000000000000000000000000000'
      bin: kubectl-kjob
    - selector:
        matchLabels: { os: linux, arch: arm64 }
      uri: kubectl-kjob_linux_arm64.tar.gz
      sha256: '0000000000000000000000000000000000000000000000000000000000000000'
      bin: kubectl-kjob
    - selector:
        matchLabels: { os: darwin, arch: amd64 }
      uri: kubectl-kjob_darwin_amd64.tar.gz
      sha256: '0000000000000000000000000000000000000000000000000000000000000000'
      bin: kubectl-kjob
    - selector:
        matchLabels: { os: darwin, arch: arm64 }
      uri: kubectl-kjob_darwin_arm64.tar.gz
      sha256: '0000000000000000000000000000000000000000000000000000000000000000'
      bin: kubectl-kjob
    - selector:
        matchLabels: { os: windows, arch: amd64 }
      uri: kubectl-kjob_windows_amd64.zip
      sha256: '0000000000000000000000000000000000000000000000000000000000000000'
      bin: kubectl-kjob.exe
