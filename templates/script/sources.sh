# Print the sha256 of the input.
_sha256() {
  if type -P sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1
}

# Print where to ask for the URL $1. The longest FROM in PKGGEN_MIRROR wins.
_locate() (
  local pair from longest='' url=$1
  case ${PKGGEN_OFFLINE:-0} in
    0 | [Ff] | [Nn] | [Nn][Oo] | [Oo][Ff][Ff] | [Ff][Aa][Ll][Ss][Ee]) ;;
    *) _fail "offline, and $_downloads has no good copy of $1" "unset PKGGEN_OFFLINE" ;;
  esac
  set -f
  for pair in ${PKGGEN_MIRROR:-}; do
    [[ $pair == ?*=?* ]] || _fail "PKGGEN_MIRROR holds $pair" "write it as FROM=TO, two prefixes"
    from=${pair%%=*}
    if [[ $1 == "$from"* && ${#from} -gt ${#longest} ]]; then
      longest=$from url=${pair#*=}${1#"$from"}
    fi
  done
  printf '%s\n' "$url"
)

# Fail unless the file $1 has the sha256 $2.
_verify() {
  local sum
  [[ -f $1 ]] || _fail "$1 is missing"
  sum=$(_sha256 <"$1")
  [[ $sum == "$2" ]] || _fail "${3:-$1} does not match its pin" "expected $2" "found    $sum"
}

# Download the URL $2 as $1, unless it is there already. It must have the sha256 $3.
_fetch() {
  local file=$_downloads/$1 url
  if [[ ! -f $file || $(_sha256 <"$file") != "$3" ]]; then
    url=$(_locate "$2")
    curl --fail --silent --show-error --location --globoff --retry 3 --connect-timeout 30 \
      --speed-limit 1 --speed-time 60 --output "$file.part" --url "$url" ||
      _fail "cannot download $2"
    _verify "$file.part" "$3" "$2"
    mv "$file.part" "$file"
  fi
  echo "verified $1"
}

# Make the bare repository $1. As in pkggen's own, a tree's attributes cannot change its archive.
_new_repository() {
  rm -rf "$1"
  git init --quiet --bare "$1"
  mkdir -p "$1/info"
  echo '* -export-subst -export-ignore' >"$1/info/attributes"
  export GIT_TERMINAL_PROMPT=0
}

_commit_of() {
  git --git-dir="$1" rev-parse --quiet --verify "refs/tags/$2^{commit}" 2>/dev/null || :
}

# Fetch the tag $3 from $2 into the bare repository $1, unless it is there. It must be commit $4.
_fetch_tag() {
  local repository=$_downloads/$1 refs=refs/tags/$3:refs/tags/$3 commit url
  commit=$(_commit_of "$repository" "$3")
  if [[ -z $commit || ($4 != unpinned && $commit != "$4") ]]; then
    url=$(_locate "$2")
    _new_repository "$repository.part"
    # A plain web server cannot give a shallow copy.
    git --git-dir="$repository.part" fetch --quiet --no-tags --depth=1 -- "$url" "$refs" ||
      git --git-dir="$repository.part" fetch --quiet --no-tags -- "$url" "$refs" ||
      _fail "cannot fetch the tag $3 of $2"
    commit=$(_commit_of "$repository.part" "$3")
    [[ $4 == unpinned || $commit == "$4" ]] ||
      _fail "the tag $3 of $2 does not match its pin" "expected $4" "found    $commit"
    rm -rf "$repository"
    mv "$repository.part" "$repository"
  fi
  if [[ $4 == unpinned ]]; then
    echo "warning: the tag $3 of $2 is not pinned, and is now at $commit"
  else
    echo "verified $1"
  fi
}

# Fetch the commit $3 from $2 into the bare repository $1, as the branch $4, unless it is there.
_fetch_commit() {
  local repository=$_downloads/$1 git=(git --git-dir="$_downloads/$1.part") url
  if [[ $(git --git-dir="$repository" rev-parse --quiet --verify "$4" 2>/dev/null) != "$3" ]]; then
    url=$(_locate "$2")
    _new_repository "$repository.part"
    # Not every server gives a commit by its name.
    "${git[@]}" fetch --quiet --no-tags --depth=1 -- "$url" "$3" ||
      "${git[@]}" fetch --quiet --no-tags -- "$url" 'refs/*:refs/all/*' || _fail "cannot fetch $2"
    "${git[@]}" update-ref "$4" "$3" || _fail "$2 has no commit $3"
    rm -rf "$repository"
    mv "$repository.part" "$repository"
  fi
  echo "verified $1"
}

# Write the ref $2 of the repository $1 as $1.tar.
_archive() {
  git --git-dir="$_downloads/$1" -c core.abbrev=no -c core.attributesFile=/dev/null \
    archive --format=tar "$2" >"$_downloads/$1.tar"
}
