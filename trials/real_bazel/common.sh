# What the trials share. They run inside the root, each in a fresh workspace of its own.
set -euo pipefail

pkggen() {
  PYTHONPATH=/mnt/site python -m pkggen --offline "$@"
}

# Enter an empty folder for the trial $1, with the pkggen.toml that the input gives.
workspace() {
  [[ ! -d ~/$1 ]] || chmod -R u+rwX ~/"$1" # Bazel and makepkg protect what they make.
  rm -rf ~/"$1"
  mkdir -p ~/"$1/home"
  cd ~/"$1" || exit
  ln ~/tensorflow.tar .
  { echo 'set.bazel = "system"' && cat; } >pkggen.toml
  # Nothing that an earlier trial compiled may serve this one.
  export HOME=$PWD/home
}
