_pip() {
  "$_venv/bin/python" -m pip --disable-pip-version-check "$@"
}

_new_venv() {
  _clear "$_venv"
  "$_python" -m venv "$_venv"
  # An earlier pip, as Python 3.7 may bring, refuses a package that is named twice.
  _pip install 'pip>=20.3'
  _fill_venv
}

# Make the private venv, unless the last run's is of the same Python and requirements.
_make_venv() {
  local key
  _python=$(type -P "$_python")
  _python_version=$("$_python" -c 'import sys; print(sys.version_info[:2], sys.abiflags)')
  key=$("$_python" -c 'import sys; print(sys.base_prefix, sys.version)' && declare -f _fill_venv)
  key=$(printf %s "$key" | _sha256)
  if [[ ! -e $_venv/.made-$key ]] || ! "$_venv/bin/python" -c '' 2>/dev/null; then
    _logged venv _new_venv
    touch "$_venv/.made-$key"
  fi
  export VIRTUAL_ENV=$_venv PATH=$_venv/bin:$PATH
}

# Install the wheels that have been built so far, and what they depend on.
_install_wheels() {
  local part wheel all=() new=()
  for part in $_parts; do
    wheel=$(_recorded "$part" wheel)
    [[ -n $wheel ]] || continue
    all+=("$_prefix/$wheel")
    cmp -s "$_output/.done/$part" "$_venv/.has-$part" || new+=("$_prefix/$wheel")
  done
  [[ ${#new[@]} -gt 0 ]] || return 0
  # pip would keep an earlier build of the same version.
  _pip install --force-reinstall --no-deps "${new[@]}"
  # All are named, with the requirements, so that no dependency replaces one of either.
  _fill_venv "${all[@]}"
  for part in $_parts; do
    cp "$_output/.done/$part" "$_venv/.has-$part"
  done
}

# Import each module given, then try each "--assert EXPRESSION". No tree is on the path.
_import() {
  "$_venv/bin/python" -I -c '
import importlib, sys
arguments, names = iter(sys.argv[1:]), {}
for argument in arguments:
    if argument == "--assert":
        claim = next(arguments)
        if not eval(claim, names):
            sys.exit("error: this is not true: " + claim)
        print("confirmed", claim)
    else:
        module, top = importlib.import_module(argument), argument.partition(".")[0]
        names[top] = sys.modules[top]
        print("imported", argument, getattr(module, "__version__", ""))
' "$@"
}
