cc -shared -fPIC -Wl,-soname,libsmall.so.1 small.c -o "$STAGE/libsmall.so.1.0"
cp small.h small.pc small.py "$STAGE"
