# Make ICU's conversion data in big-endian order: TensorFlow ships only the little-endian.
# It is of the version $ICU_MAJOR, from the folder $ICU_FOLDER of ICU's tree.
destination=$PWD/third_party/icu/data
name=icudt${ICU_MAJOR}b
cd "$SOURCE_ICU/$ICU_FOLDER" || exit

# ICU's tools run on this machine, and none of its code is shipped.
unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS
export CC=$CC_FOR_BUILD CXX=$CXX_FOR_BUILD ICU_DATA_FILTER_FILE=$PWD/english.json
echo '{"localeFilter": {"filterType": "language", "includelist": ["en"]}}' >english.json
bash runConfigureICU --disable-release Linux --disable-tests --disable-samples
make -j"$JOBS"
# The first pass can miss resources.
find data/out -name '*pool.res' -exec touch {} +
make -j"$JOBS"

tools=$PWD/bin
export LD_LIBRARY_PATH=$PWD/lib:$PWD/stubdata
cd data/out/tmp || exit
# ICU builds for the machine that it is on.
[[ -f $name.dat ]] || "$tools/icupkg" -tb "icudt${ICU_MAJOR}l.dat" "$name.dat"
if (($(od -An -tu1 -j8 -N1 "$name.dat") != 1)); then
  echo "error: the header of $name.dat does not say big-endian" >&2
  exit 1
fi

"$tools/genccode" "$name.dat"
printf '%s\n' \
  'U_CAPI const void * U_EXPORT2 uprv_getICUData_conversion() {' \
  "  return ${name}_dat.bytes;" \
  '}' >>"${name}_dat.c"
gzip -nf "${name}_dat.c"
split -a 3 -b 100000 "${name}_dat.c.gz" "$destination/icu_conversion_data_big_endian.c.gz."
