# shellcheck shell=bash
# Installs the Debian or Ubuntu packages that a script needs, or names them on any other system.

build_packages=(g++ cmake ninja-build libeigen3-dev libfmt-dev nlohmann-json3-dev)
test_packages=(ccache doctest-dev libboost-context-dev python3-dev python3-venv)
with_python=(-DFARFIELD_PYTHON=ON "-DPython_EXECUTABLE=$PWD/build/venv/bin/python")

require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install your system's packages for: $*" >&2
    return
  fi
  local missing=() as_root=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes build/venv, with these packages from PyPI.
require_python_packages() {
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  build/venv/bin/pip install --quiet --disable-pip-version-check "$@"
}
