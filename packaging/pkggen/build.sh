# Build the wheel, and have pkggen write its own completions.
"$PYTHON" -m build --wheel --no-isolation --outdir "$STAGE/wheel"
for shell in bash zsh fish; do
  "$PYTHON" -m pkggen completion "$shell" >"$STAGE/$shell"
done
cp LICENSE docs/pkggen.1 docs/recipe.schema.json "$STAGE"
