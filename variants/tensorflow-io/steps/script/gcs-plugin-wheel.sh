# Without --data, setup.py silently leaves the plug-in out.
"$PYTHON" setup.py --quiet --data bazel-bin bdist_wheel \
  --project tensorflow_io_gcs_filesystem --dist-dir "$STAGE/wheel"
