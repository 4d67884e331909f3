cp -a "$STAGE/." "$DESTDIR"
