# Every check runs, so that one run shows all that is wrong.
. .ci/drivers.sh
need_packages clang-format
node scripts/setup.mjs --test

status=0
check() {
  echo "+ $*"
  "$@" || status=1
}
clang_format() {
  git ls-files -z '*.cc' '*.cpp' '*.h' '*.hpp' | xargs -0 clang-format --dry-run --Werror
}

check npm run --silent typecheck
check npm run --silent lint -- --max-warnings 0
check npx prettier --check .
check clang_format
check npx depcruise lib
exit $status
