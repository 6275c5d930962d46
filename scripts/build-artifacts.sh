#!/usr/bin/env bash
# Usage: build-artifacts.sh DESTINATION [WORKSPACE]
#
# The one recipe for released artifacts, with or without Nix. It writes bin/syn, the probe in lib/,
# and share/memory-ci/toolchain. No path of the machine reaches them, so one toolchain gives the same
# bytes wherever it runs. On Linux `syn` is static; STATIC_LIBC may name the folder of libc.a.
set -euo pipefail

mkdir -p "${1:?usage: build-artifacts.sh DESTINATION [WORKSPACE]}"
destination=$(cd "$1" && pwd)
cd "${2:-$(dirname "$0")/../native_probe}"

about_rustc() {
    rustc -vV | sed -n "s/^$1: //p"
}

# Apart from the everyday build, whose flags differ.
target=$(pwd -P)/target/pinned
rustflags="--remap-path-prefix=$(rustc --print sysroot)/lib/rustlib/src/rust=/rustc/$(about_rustc commit-hash)"
cflags=
remap() {
    rustflags+=$'\x1f'"--remap-path-prefix=$1=$2"
    cflags+=" '-ffile-prefix-map=${1//\'/\'\\\'\'}=$2'"
}

# The folders that hold packages: the workspace, and a registry's or a vendor directory.
folders=$(cargo metadata --locked --format-version 1 | grep -o '"manifest_path":"[^"]*"' |
    sed 's|.*":"||; s|/[^/]*/Cargo.toml"$||' | LC_ALL=C sort -u)
while IFS= read -r folder; do
    remap "$folder" /source
done <<<"$folders"
remap "$target" /target

build() {
    CARGO_ENCODED_RUSTFLAGS=$rustflags CFLAGS=$cflags CC_SHELL_ESCAPED_FLAGS=1 \
        cargo rustc --release --locked --all-features --target-dir "$target" "$@"
}

# Only the last link of `syn` differs, so the two artifacts share every compiled crate.
case $(about_rustc host) in
*-darwin)
    probe=libmemory_ci_probe.dylib
    build --package syn-cli --bin syn -- -C link-arg=-Wl,-dead_strip_dylibs
    build --package syn-probe --lib -- -C "link-arg=-Wl,-dead_strip_dylibs,-install_name,$probe"
    ;;
*)
    probe=libmemory_ci_probe.so
    build --package syn-cli --bin syn -- -C target-feature=+crt-static \
        ${STATIC_LIBC:+-L "native=$STATIC_LIBC"}
    build --package syn-probe --lib
    ;;
esac

mkdir -p "$destination"/{bin,lib,share/memory-ci}
install -m 755 "$target/release/syn" "$destination/bin"
install -m 755 "$target/release/$probe" "$destination/lib"
{
    echo "target: $(about_rustc host)"
    echo "rustc: $(rustc --version)"
    echo "cargo: $(cargo --version)"
    # CC may carry arguments, as in "ccache cc".
    echo "cc: $(${CC:-cc} --version | sed -n 1p)"
    if command -v ldd >/dev/null; then
        echo "libc: $(ldd --version 2>&1 | sed -n 1p)"
    fi
} >"$destination/share/memory-ci/toolchain"
