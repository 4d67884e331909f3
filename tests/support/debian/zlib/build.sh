./configure --prefix="$PREFIX" --libdir="$LIBDIR"
make -j"$JOBS" install DESTDIR="$STAGE"
