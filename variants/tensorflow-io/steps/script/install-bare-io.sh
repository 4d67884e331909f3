# Install the wheel that lacks the plug-in, so that pip can install TensorFlow.
_retag "$STAGE"/wheel/*.whl
"$PYTHON" -m pip install --no-deps "$STAGE"/wheel/*.whl
rm -r "$STAGE/wheel"
