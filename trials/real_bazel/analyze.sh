# Bazel analyses every variant that needs no GPU toolkit.
# shellcheck source=trials/real_bazel/common.sh
source /mnt/trials/common.sh
workspace analyze </dev/null

analyze() {
  pkggen build "$@" --at 2.14.1 --source tensorflow.tar --analyze
}

analyze tensorflow-cpu
analyze tensorflow-official --variant cpu --variant opt-cpu
analyze tensorflow-lite
