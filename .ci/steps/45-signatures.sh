# Compares the signatures that TypeScript infers with the driver's, for the kernels of the whole repository.
# Oclgrind has the quickest compiler.
. .ci/drivers.sh
node scripts/setup.mjs --test
with_driver oclgrind npx jest --testMatch '<rootDir>/test/types/repository.check.ts'
