# Print the field $2 of the record of the recipe $1.
_recorded() {
  [[ ! -f $_output/.done/$1 ]] || sed -n "s/^$2 //p" "$_output/.done/$1"
}

# Build the recipe $1, unless it is finished with the same digest $2 and the same $3...
_once() {
  local _part=$1 _key _wheel _need
  _key=$(
    echo "$2 $_python_version ${MACOSX_DEPLOYMENT_TARGET:-}"
    cat "$_work/.build-id" "$_scratch/.build-id"
    for _need in "${@:3}"; do cat "$_output/.done/$_need"; done
  )
  _key=$(printf %s "$_key" | _sha256) _wheel=$(_recorded "$_part" wheel)
  if [[ $(_recorded "$_part" key) == "$_key" && -e $_output/$_wheel ]]; then
    echo "==> $_part is finished; skipped" >&2
  else
    # The last wheel stays until a new one takes its place.
    echo "wheel $_wheel" >"$_output/.done/$_part"
    _logged "$_part" _enter_and_build
    printf 'key %s\nbuilt %s\n' "$_key" "$(date +%s)-$$" >>"$_output/.done/$_part"
  fi
  _parts="$_parts $_part"
}

# Try the recipe $1 in a tree that is thrown away, unless that passed with the same digest $2.
_preflight() {
  local _part=$1 _passed=$_scratch/.passed-$1 _key="$2 $_python_version" TREES=$_scratch/.preflight
  [[ ! -f $_passed || $(<"$_passed") != "$_key" ]] || return 0
  _logged "$1.preflight" _enter_and_build
  rm -rf "$TREES"
  echo "$_key" >"$_passed"
}

_is_preflight() {
  [[ $TREES == "$_scratch/.preflight" ]]
}

_enter_and_build() {
  STAGE=$TREES/.stages/$_part
  rm -rf "$STAGE" "$STAGE.bin"
  mkdir -p "$STAGE"
  cd "$STAGE"
  # Steps are shared with makepkg, which lets them read a variable that is not set.
  set +u
  "_build_${_part//[!a-z0-9]/_}"
}

# Fail unless the glob that gave $1... matched exactly one file.
_one_wheel() {
  [[ -f $1 ]] || _fail "no wheel matches $1" "there are: $(ls "${1%/*}" 2>/dev/null)"
  [[ $# -eq 1 ]] || _fail "$# wheels match where one was expected" "$@"
}

# On a Mac, tag the wheel for the running system, whichever its own script assumed.
_retag() {
  _one_wheel "$@"
  _on_macos || return 0
  local tag
  tag=macosx_${MACOSX_DEPLOYMENT_TARGET//./_}_$(uname -m)
  [[ $1 == *-"$tag".whl ]] ||
    "$_venv/bin/python" -m wheel tags --remove --platform-tag "$tag" "$1"
}

_keep_wheel() {
  _one_wheel "$@"
  cp "$1" "$_output/.done/$_part.part"
  mv "$_output/.done/$_part.part" "$_output/${1##*/}"
  [[ -z $_wheel || $_wheel == "${1##*/}" ]] || rm -f "$_output/$_wheel"
  echo "wheel ${1##*/}" >"$_output/.done/$_part"
}

_list_wheels() {
  local part wheel
  for part in $_parts; do
    wheel=$(_recorded "$part" wheel)
    [[ -z $wheel ]] || printf '%s\n' "$_output/$wheel"
  done
}
