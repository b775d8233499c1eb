# Every driver call fails in turn, the parsers get more input, and the model more calls.
node scripts/setup.mjs --test
OPENCL_TS_TEST_LONG=1 OPENCL_TS_TEST_CALLS=30000 npx jest test/reliability/{injection,parsers,model}
