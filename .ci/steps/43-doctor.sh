# Intel's runtime does not load under an old libstdc++. The doctor must say so, and its cure must work.
. .ci/drivers.sh
node scripts/setup.mjs

doctor() { with_driver intel env -u LD_PRELOAD "$@" node dist/cli/index.js doctor; }

if report=$(doctor); then
  echo "Skipped: this system's libstdc++ is new enough for Intel's runtime."
  exit
fi
echo "$report"
grep -q "libstdc++.so.6: version .* not found" <<<"$report"
cure=$(grep -o 'LD_PRELOAD=[^,]*' <<<"$report")
doctor "$cure"
