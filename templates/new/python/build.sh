"$PYTHON" -m build --wheel --no-isolation --outdir "$STAGE/wheel"
