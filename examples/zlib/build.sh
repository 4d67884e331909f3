# Compile, and install below $STAGE.
./configure --prefix="$PREFIX" --libdir="$LIBDIR"
make -j"$JOBS" install DESTDIR="$STAGE/root"
cp LICENSE "$STAGE"
