# A checkout of another release of the bridge may need another nGraph than the default one.
wanted=$(sed -n 's/^ *ngraph_version = "v\(.*\)"/\1/p' build_ngtf.py)
if [[ $wanted && $wanted != 0.23.0-rc.5 ]]; then
  echo "error: this bridge is for nGraph $wanted, not 0.23.0-rc.5" >&2
  echo "  render the script with --set ngraph_version=$wanted" >&2
  return 1
fi
