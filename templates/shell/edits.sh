# Replace the text $2 in the file $1 with $3. Unlike sed, fail if it is not there.
_edit() {
  local LC_ALL=C part found='' separator='' parts=()
  # A variable cannot hold a NUL, so the file is read in the parts between its NULs.
  while IFS= read -rd '' part; do parts+=("$part"); done <"$1"
  parts+=("$part")
  for part in "${parts[@]}"; do [[ $part != *"$2"* ]] || found=1; done
  if [[ -z $found ]]; then
    printf '%s does not contain: %s\n' "$1" "$2" >&2
    return 1
  fi
  for part in "${parts[@]}"; do
    part=${part//"$2"/"$3"}
    printf '%b%s' "$separator" "$part"
    separator='\0'
  done >"$1"
}

# Replace each match of the pattern $2 in the file $1 with $3, and fail if there is none.
_edit_pattern() {
  LC_ALL=C grep -Eq -e "$2" "$1" || { printf '%s has no match for: %s\n' "$1" "$2" >&2; return 1; }
  LC_ALL=C sed -E $'s\1'"$2"$'\1'"$3"$'\1g' <"$1" >"$1.edited"
  cat "$1.edited" >"$1" && rm "$1.edited"
}
