# configure.py guesses some of this from the platform and the release. The last line wins.
"$PYTHON" configure.py
_tensorflow_bazelrc >>.bazelrc
