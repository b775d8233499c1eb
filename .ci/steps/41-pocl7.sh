. .ci/drivers.sh
test_on pocl7
