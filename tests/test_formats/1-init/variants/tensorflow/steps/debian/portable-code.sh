# On IBM Z the patched configure asks for code that only this machine's processor can run,
# and for a JVM heap that ignores the build's memory limit. Elsewhere it writes neither.
sed -i -e '/copt=-march=native$/d' -e '/^startup --host_jvm_args=-Xm[sx]/d' .tf_configure.bazelrc
