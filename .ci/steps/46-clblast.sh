# Another native library, CLBlast, works in our buffers and on our queue.
. .ci/drivers.sh
need_packages libclblast1
node scripts/setup.mjs --test
for driver in pocl3 intel; do
  with_driver $driver npx jest --testMatch '<rootDir>/test/interop/clblast.check.ts'
done
