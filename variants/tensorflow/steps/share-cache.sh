# The trees share what they compile, unless Bazel has been given a cache or an executor.
_cache=${PWD%/*}/bazel-cache _own='--(disk_cache|remote_cache|remote_executor)[= ]'
touch .bazelrc.user
sed -i '/# shared cache$/d' .bazelrc.user
if [[ $BAZEL_SHARED_CACHE == 0 || $(bazel info --announce_rc release 2>&1) =~ $_own ]]; then
  return
fi
# What another release left is of no use.
[[ -d $_cache/$VERSION ]] || rm -rf "$_cache"
echo "build --disk_cache=\"$_cache/$VERSION\" # shared cache" >>.bazelrc.user
