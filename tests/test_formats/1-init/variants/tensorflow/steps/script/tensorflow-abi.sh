# Print the _GLIBCXX_USE_CXX11_ABI that the installed TensorFlow was compiled with.
abi=$("$PYTHON" -I -c 'import tensorflow as tf; print(tf.sysconfig.CXX11_ABI_FLAG)') || return
if [[ $abi != [01] ]]; then
  echo "error: TensorFlow gives its C++ ABI as \"$abi\"" >&2
  return 1
fi
echo "$abi"
