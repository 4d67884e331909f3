# As in the real one, only `make` gets here, and the target's name is what it is tuned for.
add_custom_target(mkldnn ALL VERBATIM
  COMMAND ${CMAKE_COMMAND}
    -DWITH_EXAMPLE=FALSE
    "-DARCH_OPT_FLAGS=-march=${NGRAPH_TARGET_ARCH} -mtune=${NGRAPH_TARGET_ARCH}"
    -P ${CMAKE_SOURCE_DIR}/mkldnn/compile.cmake)
