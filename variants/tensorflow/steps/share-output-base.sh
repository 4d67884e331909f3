# The GPU toolchain holds the path of Bazel's output base, and is an input of every compile. So
# the trees take turns in one, and no link is left between it and the last tree.
_base=$(bazel --batch info output_base)
_base=${_base%/*}/$(md5sum <<<"${PWD%/*}" | cut -c -32)
echo "startup --output_base=\"$_base\"" >>.bazelrc.user
bazel shutdown
[[ ! -d $_base/external ]] || find "$_base/external" -maxdepth 1 -type l -delete
find "${PWD%/*}" -maxdepth 2 -lname "$_base/*" -delete
