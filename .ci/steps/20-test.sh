. .ci/drivers.sh
with_driver pocl3 npm test
