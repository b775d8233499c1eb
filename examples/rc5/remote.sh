#!/bin/bash
# Starts two PoCL-Remote servers, and runs the key search across them. Further arguments go to search.mjs.
#
#   micromamba create --prefix ~/pocl-remote --channel conda-forge pocl-remote=6.0 pocl-cpu=6.0
#   examples/rc5/remote.sh ~/pocl-remote
#
# pocld has no authentication and listens on every interface, so all runs in a network namespace that has only loopback.
set -euo pipefail

if [ ! -x "${1:-}/bin/pocld" ]; then
  echo "Usage: $0 PREFIX [options of search.mjs], where PREFIX/bin/pocld is PoCL-Remote's server" >&2
  exit 2
fi
if [ "${RC5_NAMESPACE:-}" != "$$" ]; then
  RC5_NAMESPACE=$$ exec unshare --map-root-user --net "$0" "$@"
fi
prefix=$(realpath "$1")
shift
ip link set lo up
export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors

servers=()
remotes=()
trap 'kill -KILL "${servers[@]}" 2>/dev/null' EXIT
for port in 11000 11010; do
  # In a session of its own, a server outlives Ctrl-C until the search has saved its position.
  POCLD_ALLOW_CLIENT_RECONNECT=1 setsid "$prefix/bin/pocld" -a 127.0.0.1 -p $port &
  servers+=($!)
  disown
  until [ -n "$(ss -Hltn "sport = $((port + 1))")" ]; do
    kill -0 $!
    sleep 0.1
  done
  remotes+=(--remote "127.0.0.1:$port")
done
node "$(dirname "$0")/search.mjs" "${remotes[@]}" "$@"
