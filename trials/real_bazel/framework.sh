# The recipe's PKGBUILD compiles libtensorflow_framework, and nothing else.
# shellcheck source=trials/real_bazel/common.sh
source /mnt/trials/common.sh
workspace framework <<'TOML'
without = ["opt-cpu"]

[[layer]]
source = { file = "tensorflow.tar" }
remove = { steps = ["build", "install"], wheel = ["script"], bazel = ["targets"] }
bazel.targets = ["//tensorflow:libtensorflow_framework.so"]
bazel.flags = ["--keep_going"]
TOML

pkggen render tensorflow-cpu --at 2.14.1 -o package
cd package || exit
makepkg --nodeps --noarchive
du -shL src/bazel-cache src/tensorflow-cpu/bazel-bin/tensorflow/libtensorflow_framework.so
