
# From 2.9 it takes TensorFlow's settings from a branch, and goes on if it cannot.
set +e
curl https://example.invalid/tensorflow/master/.bazelversion -o .bazelversion
curl https://example.invalid/tensorflow/master/.bazelrc -o .bazelrc
echo 'build --config=v2' >>.bazelrc
