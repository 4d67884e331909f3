# tensorflow-lite goes from source through makepkg to a package that passes `verify`.
# shellcheck source=trials/real_bazel/common.sh
source /mnt/trials/common.sh
workspace lite <<'TOML'
# Upstream links these into the library. The stand-ins are Debian's shared ones.
[[layer]]
depends = ["stand-ins"]
verify.owners.stand-ins = ["libabsl_*", "libcpuinfo.*", "libfarmhash.*", "libpthreadpool.*"]
TOML

pkggen build tensorflow-lite --at 2.14.1 --source tensorflow.tar
# A check that could not run is no failure to `build`, but here it is one.
python - dist/tensorflow-lite.manifest.json <<'PYTHON'
import json, sys

with open(sys.argv[1]) as file:
    results = json.load(file)["verify"]
if "program" not in {result["name"] for result in results}:
    sys.exit("error: verify did not run the model")
if doubts := [result for result in results if result["status"] != "passed"]:
    sys.exit(f"error: not every check passed: {doubts}")
PYTHON
