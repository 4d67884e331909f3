# Some releases make every Mac compile for Intel: leave those lines out.
"$PYTHON" tools/build/configure.py
grep -v -e --target=x86_64-apple .bazelrc >.bazelrc.new
_tensorflow_bazelrc >>.bazelrc.new
mv .bazelrc.new .bazelrc
