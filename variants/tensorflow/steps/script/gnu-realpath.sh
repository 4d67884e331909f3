# Bazel makes the libraries' links with realpath --relative-to, which a Mac's own lacks.
[[ $(uname -s) == Darwin ]] || return 0
mkdir -p "$STAGE/gnu"
ln -s "$(brew --prefix coreutils)/bin/grealpath" "$STAGE/gnu/realpath"
PATH=$STAGE/gnu:$PATH
