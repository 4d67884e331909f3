cmake_minimum_required(VERSION 3.4)
project(ngraph_tensorflow_bridge CXX)

execute_process(
  COMMAND python -c "import tensorflow as tf; print(tf.__cxx11_abi_flag__, end='')"
  OUTPUT_VARIABLE abi)

set(CMAKE_CXX_FLAGS "-march=${NGRAPH_TARGET_ARCH} -mtune=${NGRAPH_TARGET_ARCH}")
add_subdirectory(third-party)

add_library(ngraph_bridge SHARED bridge.cc)
target_include_directories(ngraph_bridge PRIVATE ${TF_SRC_DIR})
target_compile_definitions(ngraph_bridge PRIVATE
  _GLIBCXX_USE_CXX11_ABI=${abi} GRAPPLER=$<BOOL:${NGRAPH_TF_USE_GRAPPLER_OPTIMIZER}>)
target_link_libraries(ngraph_bridge -Wl,-z,defs
  ${NGRAPH_ARTIFACTS_DIR}/lib/libngraph.so
  ${UNIT_TEST_TF_CC_DIR}/libtensorflow_cc.so.1
  ${UNIT_TEST_TF_CC_DIR}/libtensorflow_framework.so.1)

# The real one's tests and examples read these two.
add_custom_target(examples ALL
  COMMAND ls ${TF_SRC_DIR}/bazel-genfiles/ ${TF_SRC_DIR}/bazel-bin/tensorflow/libtensorflow_cc.so.1)

install(TARGETS ngraph_bridge DESTINATION ${NGRAPH_TF_INSTALL_PREFIX}/lib)
add_custom_command(TARGET ngraph_bridge POST_BUILD
  COMMAND cp -R ${CMAKE_SOURCE_DIR}/python .
  COMMAND cp libngraph_bridge.so python/ngraph_bridge
  COMMAND cd python && python setup.py --quiet bdist_wheel)
