# The benchmark must run and give right results. Its figures are not judged: a shared machine makes them noise.
. .ci/drivers.sh
need_packages opencl-c-headers libboost-dev
with_driver pocl7 npm run bench -- --quick
