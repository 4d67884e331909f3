# The build imports these, and Homebrew has them only for its newest Pythons.
"$PYTHON" -m venv "$STAGE/venv"
PYTHON=$STAGE/venv/bin/python
"$PYTHON" -m pip install 'numpy<1.24' 'wheel<0.40' keras_preprocessing opt_einsum packaging requests
