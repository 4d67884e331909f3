# As IBM does, run the small and medium tests of C++ and Python that need only a CPU.
tags=-no_oss,-oss_excluded,-oss_serial,-gpu,-tpu,-benchmark-test,-v1only
printf '\ntest %s\n' \
  "--build_tests_only --keep_going --test_output=errors --test_env=LD_LIBRARY_PATH" \
  "--test_size_filters=small,medium --test_lang_filters=cc,py" \
  "--test_tag_filters=$tags --build_tag_filters=$tags" >>.bazelrc
