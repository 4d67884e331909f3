# Count the compiles of four trees, as 2.20 has, under plain makepkg.
# shellcheck source=trials/real_bazel/common.sh
source /mnt/trials/common.sh
workspace count <<'TOML'
[[layer]]
source = { file = "tensorflow.tar" }
separate_runs = true
remove = { steps = ["build", "install"], wheel = ["script"] }
TOML

# In place of each build, this Bazel lists the actions, with the same options.
mkdir bin actions
cat >bin/bazel <<'BASH'
#!/bin/bash
[[ $1 == build ]] || exec /usr/local/bin/bazel "$@"
options=() targets=()
for word in "${@:2}"; do
  if [[ $word == //* ]]; then targets+=("$word"); else options+=("$word"); fi
done
exec /usr/local/bin/bazel aquery "${options[@]}" --announce_rc=no --output=jsonproto \
  --include_artifacts=false --include_param_files \
  "mnemonic('CppCompile|CppLink', deps(set(${targets[*]})))" >"$ACTIONS/${PWD##*/}.json"
BASH
chmod +x bin/bazel

pkggen render tensorflow-cpu --at 2.14.1 -o package
export ACTIONS=$PWD/actions
PATH=$PWD/bin:$PATH env -C package makepkg --nodeps --noarchive >makepkg.log 2>&1 ||
  { tail makepkg.log && exit 1; }
python /mnt/trials/compiles.py actions/tensorflow-{cpu,opt-cpu}-{wheel,libs}.json
