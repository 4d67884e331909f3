# Leave nothing that belongs to the build's Python: its bytecode, or its path in a script.
find "$DESTDIR" -name __pycache__ -prune -exec rm -r {} +
# Bazel marks the headers that it generates as executable.
find "$DESTDIR" -type f -path '*/tensorflow/include/*' -exec chmod 644 {} +
interpreter=$("$PYTHON" -c 'import sys; print("python%d.%d" % sys.version_info[:2])')
for script in "$DESTDIR$PREFIX"/bin/*; do
  # A path that is too long for a #! line takes three lines, the last of them ' '''.
  [[ ! -f $script ]] ||
    sed -i -e "1c #!/usr/bin/env $interpreter" -e "2{/^'''exec'/{N;d}}" "$script"
done
