# The extensions fit only the Python that built them, which dh_python3 cannot tell from their names.
minor=$("$PYTHON" -c 'import sys; print(sys.version_info[1])')
echo "python3:Depends=python3 (>= 3.$minor~), python3 (<< 3.$((minor + 1)))" >>"$DESTDIR.substvars"
