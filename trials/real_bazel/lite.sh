# tensorflow-lite goes from source through makepkg to a package that passes `verify`.
# shellcheck source=trials/real_bazel/common.sh
source /mnt/trials/common.sh
workspace lite <<'TOML'
# Upstream links these into the library. The stand-ins are Debian's shared ones.
[[layer]]
depends = ["stand-ins"]
verify.owners.stand-ins = [
  "libabsl_*", "libcpuinfo.*", "libfarmhash.*", "libflatbuffers.*", "libpthreadpool.*",
]
TOML

pkggen build tensorflow-lite --at 2.14.1 --source tensorflow.tar
# To `build` it is no failure if the model could not be run, but here it is one.
python - dist/tensorflow-lite.manifest.json <<'PYTHON'
import json, sys

with open(sys.argv[1]) as file:
    statuses = {(result["name"], result["status"]) for result in json.load(file)["verify"]}
if ("program", "passed") not in statuses:
    sys.exit("error: verify did not run the model")
PYTHON
