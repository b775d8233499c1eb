# Oclgrind reports a faulty kernel and carries on, so its reports are looked for in the output.
# Its reports on API calls explain a failure but are none: tests make bad calls on purpose.
. .ci/drivers.sh

# The race detector visits every allocated byte after each launch, about 0.1 s, so it gets tests of few launches.
race_checked=(test/core/arguments test/core/queues)

log=$(mktemp)
trap 'rm -f "$log"' EXIT
export OCLGRIND_CHECK_API=1
test_on oclgrind 2>&1 | tee "$log"
OCLGRIND_DATA_RACES=1 test_on oclgrind "${race_checked[@]}" 2>&1 | tee -a "$log"
expect_clean_oclgrind "$log"
