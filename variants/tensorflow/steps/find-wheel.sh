# Print the path of the staged wheel.
set -- "$STAGE"/wheel/*.whl
[[ $# -eq 1 && -f $1 ]] || { echo "error: expected exactly one wheel in $STAGE/wheel" >&2; return 1; }
echo "$1"
