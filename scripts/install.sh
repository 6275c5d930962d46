#!/bin/sh
# Usage, from the project's root: install.sh tools|bench|package VENV
#
# Installs the locked tools for development or for the benchmarks, or the package, into a virtual
# environment. Each step records the names and checksums of its inputs and is skipped while they stay
# the same. Unlike Make's timestamps, that notices a deleted module and a file restored with an old
# date.
set -eu

step=$1
venv=$2
record=$venv/$step.inputs

pip_install() {
    "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$@"
}

tools_inputs() {
    cksum requirements-dev.txt
}

tools_present() {
    [ -x "$venv/bin/python" ]
}

tools_install() {
    echo "Installing the development tools in $venv" >&2
    tools_present || "${PYTHON:-python3}" -I -m venv --clear "$venv"
    pip_install --require-hashes --requirement requirements-dev.txt
}

bench_inputs() {
    cksum requirements-bench.txt
}

bench_present() {
    [ -x "$venv/bin/lychee" ]
}

bench_install() {
    echo "Installing the benchmarks' tools in $venv" >&2
    pip_install --require-hashes --requirement requirements-bench.txt
}

package_inputs() {
    pwd # The installed script names its interpreter by an absolute path.
    rustc --version
    echo "${SETUPTOOLS_RUST_CARGO_PROFILE:-release}"
    find pyproject.toml MANIFEST.in requirements-dev.txt memory_ci native_probe \
        \( -name __pycache__ -o -path native_probe/target -o -path native_probe/fuzz \) \
        -prune -o -type f -exec cksum {} + |
        LC_ALL=C sort
}

package_present() {
    set -- "$venv"/lib/python*/site-packages/memory_ci/probe/_native.*
    [ -x "$venv/bin/memory-ci" ] && [ -x "$venv/bin/syn" ] && [ -f "$1" ]
}

package_install() {
    echo "Building memory-ci, syn and the probe into $venv (minutes the first time)" >&2
    # setuptools packs whatever an earlier build left here, deleted modules included.
    rm -rf build memory_ci.egg-info
    pip_install --no-build-isolation --no-deps --force-reinstall .
}

# Read before installing, so that an edit made during the build is picked up by the next one.
inputs=$("${step}_inputs")
if "${step}_present" && [ -f "$record" ] && [ "$inputs" = "$(cat "$record")" ]; then
    exit 0
fi
rm -f "$record"
"${step}_install"
printf '%s\n' "$inputs" >"$record"
