# Print the .bazelrc lines with which an add-on compiles against the installed TensorFlow.
library=''
# One to a line, since a path may hold spaces.
code='import tensorflow as tf; s = tf.sysconfig'
code+='; print(s.get_include(), s.get_lib(), s.CXX11_ABI_FLAG, *s.get_link_flags(), sep="\n")'
facts=$("$PYTHON" -I -c "$code") || return
{
  IFS= read -r include
  IFS= read -r folder
  IFS= read -r abi
  while IFS= read -r flag; do
    case $flag in
      -l:*) library=${flag#-l:} ;;
      -l*) library=$(_library_file "lib${flag#-l}") ;;
    esac
  done
} <<<"$facts"
if [[ ! -f $folder/$library ]]; then
  echo "error: TensorFlow's link flags name ${library:-no library}, which is not in $folder" >&2
  return 1
fi
printf 'build --action_env %s="%s"\n' \
  TF_HEADER_DIR "$include" \
  TF_SHARED_LIBRARY_DIR "$folder" \
  TF_SHARED_LIBRARY_NAME "$library" \
  TF_CXX11_ABI_FLAG "$abi"
echo "build --cxxopt=-D_GLIBCXX_USE_CXX11_ABI=$abi"
