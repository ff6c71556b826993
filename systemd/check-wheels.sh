#!/bin/sh
# Checks that every dependency has a wheel for 64-bit Raspberry Pi OS, so that nothing is compiled
# on the Pi. Given a folder, it leaves the wheels there, for a Pi that has no internet.
set -eu

project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
wheels=${1:-$scratch}

download() {
    python=$1 glibc=$2
    # pip takes a platform to the letter, so each older glibc is named too.
    set -- --platform manylinux2014_aarch64
    for minor in $(seq 17 "$glibc"); do set -- "$@" --platform "manylinux_2_${minor}_aarch64"; done
    python3 -m pip download --quiet --only-binary :all: --python-version "$python" "$@" \
        --dest "$wheels/$python" "$scratch"/tableside-*.whl simplejpeg
    set -- "$wheels/$python"/*.whl
    echo "Python $python, glibc 2.$glibc: $# wheels"
}

python3 -m pip wheel --quiet --no-deps --wheel-dir "$scratch" "$project"
download 3.11 36 # Raspberry Pi OS 12, Bookworm
download 3.13 41 # Raspberry Pi OS 13, Trixie
