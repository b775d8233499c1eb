# Oclgrind reports a faulty kernel and carries on, so its reports are looked for in the output.
# Its reports on API calls explain a failure but are none: tests make bad calls on purpose.
. .ci/drivers.sh

log=$(mktemp)
trap 'rm -f "$log"' EXIT
OCLGRIND_CHECK_API=1 OCLGRIND_DATA_RACES=1 test_on oclgrind 2>&1 | tee "$log"

if grep -A8 -E '^(Invalid (read|write|memory)|Unaligned address|(Read|Write)-write data race|Work-group divergence|OCLGRIND FATAL)' "$log"; then
  echo 'Oclgrind found the faults above.' >&2
  exit 1
fi
