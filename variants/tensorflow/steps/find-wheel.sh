# Print the path of the staged wheel.
local wheels=("$STAGE"/wheel/*.whl)
if [[ ${#wheels[@]} -ne 1 || ! -f ${wheels[0]} ]]; then
  echo "error: expected exactly one wheel in $STAGE/wheel" >&2
  return 1
fi
echo "${wheels[0]}"
