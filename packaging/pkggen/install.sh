"$PYTHON" -m installer --destdir="$DESTDIR" --prefix="$PREFIX" "$STAGE"/wheel/*.whl
share=$DESTDIR$PREFIX/share
install -Dm644 "$STAGE/bash" "$share/bash-completion/completions/pkggen"
install -Dm644 "$STAGE/zsh" "$share/zsh/site-functions/_pkggen"
install -Dm644 "$STAGE/fish" "$share/fish/vendor_completions.d/pkggen.fish"
install -Dm644 -t "$share/man/man1" "$STAGE/pkggen.1"
install -Dm644 -t "$share/pkggen" "$STAGE/recipe.schema.json"
install -Dm644 -t "$DESTDIR$LICENSEDIR" "$STAGE/LICENSE"
