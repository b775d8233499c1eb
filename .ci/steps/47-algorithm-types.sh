# Every algorithm on every element type, the cases that need programs of their own, and lengths past 2^31.
. .ci/drivers.sh
node scripts/setup.mjs --test
ALGORITHMS_MATRIX=own with_driver pocl7 npx jest --testMatch '<rootDir>/test/algorithms/{*.test.ts,corners.check.ts,long.check.ts}'
