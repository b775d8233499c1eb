# A hundred thousand forgotten objects of each kind, and ten million launches that nothing awaits.
node scripts/setup.mjs --test
OPENCL_TS_TEST_LONG=1 npx jest test/reliability/forgetting
