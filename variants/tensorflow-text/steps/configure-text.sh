# configure.sh cuts TensorFlow's paths at a space, and guesses its library. The last line wins.
bash oss_scripts/configure.sh
_tensorflow_bazelrc >>.bazelrc
