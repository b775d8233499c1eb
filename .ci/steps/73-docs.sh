# The reference must cover every export; the examples and the docs' samples must run.
. .ci/drivers.sh
node scripts/setup.mjs --test
status=0
npm run --silent docs || status=1
with_driver pocl3 npx jest --testMatch '<rootDir>/test/package/*.check.ts' --runInBand --verbose || status=1
exit $status
