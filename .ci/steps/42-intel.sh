. .ci/drivers.sh
test_on intel
