#!/bin/sh
# Installs or upgrades Redraft on a host over SSH. This half gathers the files and sends them, and
# host.sh puts them in place.
set -eu

usage() {
	cat <<'END'
Usage: deploy/install.sh [OPTIONS] [USER@]HOST

Install or upgrade Redraft as systemd services on a Linux host. USER is root, or can
use sudo without a password. Running it again changes only what differs.

  --env FILE         settings and keys, as NAME=value lines; needed the first time
  --services LIST    which of worker,reviewer,dashboard to run; the others are stopped
                     (default: as last time, or worker,reviewer)
  --program FILE     the redraft program for the host (default: build it from this clone)
  --prefix DIR       put the files under DIR on the host, without sudo, users or systemd
  --ssh-config FILE  use this in place of your SSH configuration
END
}

refuse() {
	printf 'install.sh: %s\n' "$1" >&2
	exit 2
}

read_arguments() {
	host='' settings='' services='' program='' prefix='' ssh_config=''
	while [ $# -gt 0 ]; do
		case $1 in
		-h | --help) usage && exit ;;
		--env) settings=${2-} ;;
		--services) services=${2-} ;;
		--program) program=${2-} ;;
		--prefix) prefix=${2-} ;;
		--ssh-config) ssh_config=${2-} ;;
		-*) refuse "unknown option $1; see --help" ;;
		*)
			[ -z "$host" ] || refuse "$host and $1 are two hosts; run it once for each"
			host=$1
			shift
			continue
			;;
		esac
		[ -n "${2-}" ] || refuse "$1 needs a value"
		shift 2
	done
}

check_arguments() {
	[ -n "$host" ] || refuse "name the host; see --help"
	for file in "$settings" "$program" "$ssh_config"; do
		[ -z "$file" ] || [ -f "$file" ] || refuse "$file is not a file"
	done
	name='(worker|reviewer|dashboard)'
	printf '%s\n' "$services" | grep -Eqx "($name(,$name)*)?" ||
		refuse "--services is \"$services\"; list some of worker,reviewer,dashboard"
	case $prefix in
	'' | /*) ;;
	*) refuse "--prefix is \"$prefix\"; give an absolute path" ;;
	esac
	[ -z "$settings" ] || check_settings
}

# systemd drops a line that starts with "export", and keeps a trailing comment as part of the value.
# The message gives only the line's number, since the line may hold a key.
check_settings() {
	line=$(awk '
		/^[ \t\r]*(#|$)/ { next }
		!/^[A-Za-z_][A-Za-z0-9_]*=/ || /^[^=]*=([^"\047]*|"[^"]*"|\047[^\047]*\047)[ \t]+#/ { print NR; exit }
	' <"$settings")
	[ -z "$line" ] || refuse "$settings line $line: write NAME=value, with no export and no comment after it"
}

remote() {
	if [ -n "$ssh_config" ]; then
		ssh -T -F "$ssh_config" -- "$host" "$1"
	else
		ssh -T -- "$host" "$1"
	fi
}

build_for_host() {
	platform=$(remote 'uname -sm' </dev/null)
	case $platform in
	*'Linux x86_64') arch=amd64 ;;
	*'Linux aarch64') arch=arm64 ;;
	*) refuse "$host is $platform; build redraft for it and pass --program" ;;
	esac
	echo "building for linux/$arch"
	GOOS=linux GOARCH=$arch make -s -C "$here/.." build BIN="$work/bin"
	program=$work/bin/redraft
}

# Options and keys travel as files, so no shell on the host parses them and ps never shows them.
gather() {
	mkdir "$work/bundle"
	cp -R "$here/host.sh" "$here/systemd" "$work/bundle/"
	cp -- "$program" "$work/bundle/redraft"
	[ -z "$settings" ] || cp -- "$settings" "$work/bundle/redraft.env"
	[ -z "$services" ] || printf '%s\n' "$services" >"$work/bundle/services"
	[ -z "$prefix" ] || printf '%s\n' "$prefix" >"$work/bundle/prefix"
	tar -czf "$work/bundle.tar.gz" -C "$work" bundle
}

send() {
	# shellcheck disable=SC2016 # The host expands these.
	unpack='d=$(mktemp -d) || exit; tar -xzmof - -C "$d" && sh "$d/bundle/host.sh"; code=$?; rm -rf "$d"; exit $code'
	remote "sh -c '$unpack'" <"$work/bundle.tar.gz"
}

read_arguments "$@"
check_arguments
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
[ -n "$program" ] || build_for_host
gather
send
