# Make way for a new $1. A link goes, and what it points to stays.
_clear() {
  rm -rf "$1"
  mkdir -p "$(dirname "$1")"
  # Where the trees are elsewhere, the work folder still shows them.
  if [[ $_scratch != "$_work" && ${1%/*} == "$_scratch" && ${1##*/} != .* ]]; then
    rm -rf "${_work:?}/${1##*/}"
    ln -s "$1" "$_work/${1##*/}"
  fi
}

# Make $2 a link to the folder $1.
_link() {
  _clear "$2"
  ln -s "$1" "$2"
}

# Unpack the archive $1, less $2 leading folders, as the folder $3.
_unpack() (
  local top=$_scratch/.unpacked level
  _clear "$3"
  rm -rf "$top"
  mkdir "$top"
  case $1 in
    *.zip | *.whl) unzip -q "$1" -d "$top" ;;
    *) tar -xf "$1" --no-same-owner -C "$top" ;;
  esac
  shopt -s dotglob
  for ((level = 0; level < $2; level++)); do
    set -- "$1" "$2" "$3" "$top"/*
    [[ $# -eq 4 && -d $4 && ! -L $4 ]] || _fail "$1 has no single folder to strip"
    top=$4
  done
  mv "$top" "$3"
)

# Check out the ref $2 of the repository $1 as the folder $3.
_check_out() {
  _clear "$3"
  git init --quiet "$3"
  git -C "$3" fetch --quiet --update-shallow "$1" "$2:$2"
  git -C "$3" checkout --quiet --detach "$2"
}

# Run find in the checkout $1 with the tests $2..., passing over this script's own folders.
_find_in() (
  local folder own=(-samefile "$_work" -o -samefile "$_output" -o -samefile "$_downloads")
  cd "$1" || exit
  for folder in "$_work" "$_scratch"; do
    [[ $(pwd -P)/ != "$folder"/* ]] ||
      _fail "$1 is in the work folder, where it would be overwritten" "give another --work"
  done
  [[ $_here -ef . ]] || own+=(-o -samefile "$_here")
  find . -mindepth 1 \( "${own[@]}" \) -prune -o "${@:2}"
)

# Copy the file or checkout $1 into the folder $2, so that the build leaves it as it is.
_copy() {
  _clear "$2"
  mkdir "$2"
  if [[ -d $1 ]]; then
    _find_in "$1" -print0 | (cd "$1" && tar -cf - --null --no-recursion -T -) |
      tar -xf - --no-same-owner -C "$2" || _fail "cannot copy $1"
  else
    cp "$1" "$2"
  fi
}

# Set _checkouts to a sum of what the checkouts $1... hold.
_sum_checkouts() {
  local folder
  _checkouts=$(
    for folder; do
      _find_in "$(_absolute "$folder")" -name .git -prune -o -type f -exec cksum {} + || exit
    done | LC_ALL=C sort | _sha256
  ) || exit
}

# Whether the folder that the script was started in has the file $1.
_started_in_checkout() {
  [[ -e $_started_in/$1 ]]
}

# As _sum_checkouts for $3..., and for the starting folder if the file $2 marks it as one of $1.
_sum_marked_checkout() {
  if _started_in_checkout "$2"; then
    echo "note: $1 is built from the checkout $_started_in" >&2
    set -- "$@" .
  fi
  _sum_checkouts "${@:3}"
}
