# Print this platform's file name for the library $1, at the version $2 if given.
case $(uname -s) in
  Darwin) echo "$1${2:+.$2}.dylib" ;;
  *) echo "$1.so${2:+.$2}" ;;
esac
