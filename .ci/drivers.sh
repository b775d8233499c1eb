# Sourced by the steps. Installs system packages and OpenCL drivers at first use.
#
#   need_packages PACKAGE...               installs the Debian packages that are missing
#   need_conda NAME SPEC...                installs conda-forge packages in $DRIVER_CACHE/NAME
#   with_driver pocl3|pocl7|intel|oclgrind COMMAND...
#                                          runs a program that sees this driver and no other
#   test_on DRIVER [JEST ARGUMENT...]      runs the tests that depend on the driver
#   expect_clean_oclgrind LOG              fails if Oclgrind has reported a faulty kernel in this output
#
# OPENCL_TS_DRIVER_CACHE moves the conda-forge installs. Oclgrind takes its options from OCLGRIND_* variables.

DRIVER_CACHE=${OPENCL_TS_DRIVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/opencl-ts-ci}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

need_packages() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  echo "Installing ${missing[*]}" >&2
  as_root apt-get -qq update >&2 &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install \
      --no-install-recommends "${missing[@]}" >/dev/null
}

need_conda() {
  local prefix=$DRIVER_CACHE/$1
  shift
  # The record is written last, so an interrupted install is made again.
  [ "$(cat "$prefix/.specs" 2>/dev/null)" = "$*" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on the PATH. It is needed to install $* from conda-forge: install it, then run this again." >&2
    return 1
  fi
  echo "Installing $* from conda-forge in $prefix" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 &&
    echo "$*" >"$prefix/.specs"
}

with_driver() {
  local driver=$1 expected launcher platforms
  shift
  need_packages clinfo ocl-icd-libopencl1 || return
  case $driver in
    pocl3)
      need_packages pocl-opencl-icd || return
      mkdir -p "$DRIVER_CACHE/pocl3"
      ln -sf /etc/OpenCL/vendors/pocl.icd "$DRIVER_CACHE/pocl3/"
      launcher=(OCL_ICD_VENDORS="$DRIVER_CACHE/pocl3")
      expected='PoCL 3\.'
      ;;
    pocl7)
      need_conda pocl7 pocl-cpu=7.1 pyopencl python=3.12 mako || return
      launcher=(OCL_ICD_VENDORS="$DRIVER_CACHE/pocl7/etc/OpenCL/vendors" BENCH_PYTHON="$DRIVER_CACHE/pocl7/bin/python")
      expected='PoCL 7\.1'
      ;;
    intel)
      need_conda intel intel-opencl-rt=2026 || return
      # The runtime needs a newer libstdc++ than the one that Debian 12 has already loaded into Node.
      launcher=(OCL_ICD_VENDORS="$DRIVER_CACHE/intel/etc/OpenCL/vendors" LD_PRELOAD="$DRIVER_CACHE/intel/lib/libstdc++.so.6")
      expected='Intel'
      ;;
    oclgrind)
      need_packages oclgrind || return
      # As an installed driver, Oclgrind is reached through the loader, as every other driver is.
      mkdir -p "$DRIVER_CACHE/oclgrind"
      dpkg -L oclgrind |
        grep -m1 'liboclgrind-rt-icd\.so$' >"$DRIVER_CACHE/oclgrind/oclgrind.icd"
      launcher=(OCL_ICD_VENDORS="$DRIVER_CACHE/oclgrind")
      expected='Oclgrind'
      ;;
    *)
      echo "with_driver: expected pocl3, pocl7, intel or oclgrind, given '$driver'" >&2
      return 2
      ;;
  esac
  launcher=(env -u OCL_ICD_FILENAMES -u OPENCL_TS_DEVICE "${launcher[@]}")

  platforms=$("${launcher[@]}" clinfo --raw | grep -E '^ +CL_PLATFORM_(NAME|VERSION) ' | tr -s ' ' | paste -d '' - -) || true
  if [ "$(grep -c . <<<"$platforms")" != 1 ] || ! grep -q "$expected" <<<"$platforms"; then
    echo "with_driver: expected $driver as the only OpenCL platform, found: ${platforms:-none}" >&2
    return 1
  fi
  "${launcher[@]}" "$@"
}

test_on() {
  local driver=$1
  shift
  with_driver "$driver" npm test -- --config .ci/jest.config.mjs "$@"
}

expect_clean_oclgrind() {
  if grep -A8 -E '^(Invalid (read|write|memory)|Unaligned address|(Read|Write)-write data race|Work-group divergence|OCLGRIND FATAL)' "$1"; then
    echo 'Oclgrind found the faults above.' >&2
    return 1
  fi
}
