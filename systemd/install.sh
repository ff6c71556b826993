#!/bin/sh
# Installs or upgrades tableside. Safe to run again: it never changes a table's settings or
# journal, and never restarts a table.
set -eu
umask 022

usage() {
    cat <<END
usage: sudo $0 [--studio] [--from SOURCE] [--root FOLDER] [TABLE...]

  TABLE           a name such as t1; its folder is made if it is not there
  --studio        with PostgreSQL's driver, for a table in a studio; an upgrade keeps it
  --from SOURCE   a wheel or a git URL, in place of the files beside this script
  --root FOLDER   try it out under FOLDER, and leave this machine as it is
END
}

fail() {
    echo "error: $*" >&2
    exit 2
}

check_machine() {
    [ -n "$root" ] || [ "$(id -u)" = 0 ] || fail "run it with sudo"
    [ "$(getconf LONG_BIT)" = 64 ] || fail "this system is 32-bit; use 64-bit Raspberry Pi OS"
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "Python 3.11 or later is needed; use Raspberry Pi OS 12 (Bookworm) or later"
    python3 -c 'import pip' 2>/dev/null || fail "pip is missing: sudo apt install python3-pip"
}

# Each release has a folder of its own, so a running table keeps the files that it started with.
install_release() {
    mkdir -p "$opt/releases"
    release=$(mktemp -d "$opt/releases/$(date -u +%Y%m%d)-XXXXXX")
    trap 'rm -rf "$release"' EXIT
    trap 'exit 2' HUP INT TERM
    chmod 755 "$release"
    # picamera2 comes only as a system package.
    python3 -m venv --without-pip --system-site-packages "$release"
    set -- "$source"
    # Its simplejpeg is built for the system's numpy, and fails beside a newer one.
    if python3 -c 'import picamera2' 2>/dev/null; then set -- "$@" simplejpeg; fi
    "$release/bin/python" -m pip install --quiet --ignore-installed --disable-pip-version-check \
        -- "$@" || fail "cannot install $source; the installed release is unchanged"
    if [ -n "$studio" ]; then
        # The name is met by what was just installed, so only its extra is fetched.
        "$release/bin/python" -m pip install --quiet --disable-pip-version-check \
            'tableside[studio]' || fail "cannot install psycopg; the installed release is unchanged"
        touch "$release/STUDIO"
    fi
    "$release/bin/tableside" run --help >/dev/null ||
        fail "the new release does not start; the installed one is unchanged"
    if [ -e "$source/.git" ]; then
        git -c safe.directory="$source" -C "$source" describe --always --dirty --exclude='*' \
            >"$release/COMMIT" || rm "$release/COMMIT"
    fi
    sync -f "$release"
    trap - EXIT
    if [ -L "$opt/current" ]; then ln -sfn "$(readlink "$opt/current")" "$opt/previous"; fi
    ln -sfn "releases/${release##*/}" "$opt/current"
    mkdir -p "$root/usr/local/bin"
    ln -sf /opt/tableside/current/bin/tableside /opt/tableside/current/bin/tableside-calibrate \
        "$root/usr/local/bin/"
}

remove_old_releases() {
    for old in "$opt"/releases/*; do
        case "releases/${old##*/}" in
        "$(readlink "$opt/current")" | "$(readlink "$opt/previous")") ;;
        *) grep -qsF "$old/" /proc/[0-9]*/cmdline || rm -rf "$old" ;;
        esac
    done
}

install_system_files() {
    install -D -m 644 -t "$root/etc/systemd/system" "$here"/*.service "$here"/*.timer
    install -D -m 644 -t "$root/etc/udev/rules.d" "$here/70-tableside.rules"
    install -D -m 644 "$here/tableside.sysusers" "$root/etc/sysusers.d/tableside.conf"
    systemd-sysusers --root="${root:-/}" "$root/etc/sysusers.d/tableside.conf"
    if [ -z "$root" ]; then
        systemctl daemon-reload
        udevadm control --reload
        udevadm trigger --subsystem-match=tty --subsystem-match=usb-serial \
            --subsystem-match=video4linux
    fi
}

prepare_table() {
    folder=/var/lib/tableside/$1
    if [ ! -d "$root$folder" ]; then
        mkdir -p "$root$folder"
        chmod 750 "$root$folder"
        owner=$(grep '^tableside:' "$root/etc/passwd" | cut -d: -f3,4)
        if [ "$(id -u)" = 0 ]; then chown "$owner" "$root$folder"; fi
    fi
    if [ ! -e "$root$folder/table.toml" ]; then
        echo "To set up table $1:"
        echo "  sudo -u tableside tableside init --config $folder/table.toml --id $1"
        echo "  sudo systemctl enable --now tableside@$1 tableside-backup@$1.timer"
    fi
}

here=$(cd "$(dirname "$0")" && pwd)
source=$(dirname "$here")
root=
studio=
tables=
while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) usage && exit ;;
    --studio) studio=yes ;;
    --from | --root)
        [ -n "${2-}" ] || fail "$1 needs a value"
        if [ "$1" = --from ]; then source=$2; else root=$(realpath -m -- "$2"); fi
        shift
        ;;
    -*) usage >&2 && fail "unknown option $1" ;;
    '' | *[!A-Za-z0-9_-]*) fail "a table's name holds only letters, digits, - and _, not '$1'" ;;
    *) tables="$tables $1" ;;
    esac
    shift
done
opt=$root/opt/tableside
if [ -e "$opt/current/STUDIO" ]; then studio=yes; fi

check_machine
mkdir -p "$opt"
exec 9<"$opt"
flock -n 9 || fail "another install is running"
echo "Installing from $source"
install_release
install_system_files
remove_old_releases
echo "Installed."
for settings in "$root"/var/lib/tableside/*/table.toml; do
    [ -e "$settings" ] || continue
    table=$(basename "$(dirname "$settings")")
    echo "Table $table keeps its release until, between shoes: sudo systemctl restart tableside@$table"
done
for table in $tables; do prepare_table "$table"; done
