install -Dm644 /dev/null "$DESTDIR$LICENSEDIR/LICENSE"
echo 'int main() {}' | cc -xc - -o "$DESTDIR$PREFIX/share/a"
