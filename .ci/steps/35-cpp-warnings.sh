# Warnings are errors here and not in binding.gyp, where a user's newer compiler would fail the install.
. .ci/drivers.sh
need_packages opencl-c-headers
node scripts/setup.mjs

warnings=(-Wall -Wextra -Werror)
CXXFLAGS="${warnings[*]}" npx node-gyp rebuild --jobs=max --loglevel=warn
git ls-files -z 'bench/core/*.cpp' | xargs -0 -t -n1 c++ -std=c++17 -fsyntax-only "${warnings[@]}"
