# Print the path of the staged wheel.
set -- "$STAGE"/wheel/*.whl
if [[ $# -ne 1 || ! -f $1 ]]; then
  echo "error: expected exactly one wheel in $STAGE/wheel" >&2
  return 1
fi
echo "$1"
