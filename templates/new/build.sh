# Runs in the unpacked, patched tree. Leave all that the package needs below $STAGE.
./configure --prefix="$PREFIX" --libdir="$LIBDIR"
make -j"$JOBS"
make install DESTDIR="$STAGE/root"
cp LICENSE "$STAGE"
