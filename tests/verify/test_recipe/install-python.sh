folder=$("$PYTHON" -c 'import sys; print("python%d.%d" % sys.version_info[:2])')
install -D -t "$DESTDIR$LIBDIR/$folder/site-packages" "$STAGE/small.py"
install -D /dev/null "$DESTDIR$LICENSEDIR/LICENSE"
