# The algorithms in a GPU's shape, under Oclgrind: every element type for bounds, and each kernel for races.
. .ci/drivers.sh
node scripts/setup.mjs --test

log=$(mktemp)
trap 'rm -f "$log"' EXIT
ALGORITHMS_MATRIX=gpu with_driver oclgrind npx jest test/algorithms 2>&1 | tee "$log"
OCLGRIND_DATA_RACES=1 with_driver oclgrind npx jest --testMatch '<rootDir>/test/algorithms/races.check.ts' 2>&1 | tee -a "$log"
expect_clean_oclgrind "$log"
