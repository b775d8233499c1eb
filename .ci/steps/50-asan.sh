. .ci/sanitize.sh
test_sanitized build-asan address,undefined asan test/reliability/{api,failures,injection,model,process} test/core/lifetime \
  test/memory/{mapping,rect}
