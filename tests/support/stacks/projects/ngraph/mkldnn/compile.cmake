message("MKL-DNN gets ${ARCH_OPT_FLAGS}")
separate_arguments(ARCH_OPT_FLAGS)
if(NOT MKLDNN_PRODUCT_BUILD_MODE STREQUAL OFF)
  set(strict -Werror)
endif()
execute_process(
  COMMAND c++ -Wall ${strict} ${ARCH_OPT_FLAGS} -fsyntax-only ${CMAKE_CURRENT_LIST_DIR}/mkldnn.cc
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "MKL-DNN does not compile")
endif()
