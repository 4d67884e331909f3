# Copy what the build staged into the package.
mkdir -p "$DESTDIR$PREFIX" "$DESTDIR$LICENSEDIR"
cp -RP "$STAGE/root$PREFIX/." "$DESTDIR$PREFIX"
cp "$STAGE/LICENSE" "$DESTDIR$LICENSEDIR"
