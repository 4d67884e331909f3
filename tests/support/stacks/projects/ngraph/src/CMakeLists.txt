add_library(ngraph SHARED ngraph.cc)
target_compile_options(ngraph PRIVATE -march=${NGRAPH_TARGET_ARCH} -mtune=${NGRAPH_TUNE_ARCH})
target_compile_definitions(ngraph PRIVATE _GLIBCXX_USE_CXX11_ABI=${NGRAPH_USE_CXX_ABI})
install(TARGETS ngraph DESTINATION ${NGRAPH_INSTALL_PREFIX}/lib)
