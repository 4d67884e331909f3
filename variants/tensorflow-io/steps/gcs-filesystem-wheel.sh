# Of the two projects that setup.py can make, this is the one that TensorFlow requires.
"$PYTHON" setup.py --quiet bdist_wheel --project tensorflow_io_gcs_filesystem \
  --dist-dir "$STAGE/wheel"
