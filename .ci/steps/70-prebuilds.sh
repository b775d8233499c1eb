# Linking takes a C++ runtime for each target, so only this machine's prebuild is linked, by the next step.
. .ci/drivers.sh
need_conda zig zig=0.15.2
need_conda actionlint actionlint=1 shellcheck
node scripts/setup.mjs

PATH=$DRIVER_CACHE/zig/bin:$PATH npm run --silent prebuilds -- --check
PATH=$DRIVER_CACHE/actionlint/bin:$PATH actionlint .github/workflows/*.yml
