. .ci/sanitize.sh
test_sanitized build-tsan thread tsan test/reliability/{failures,injection,model,process}
