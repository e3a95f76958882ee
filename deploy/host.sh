#!/bin/sh
# The half of install.sh that runs on the host, beside the files that were sent.
set -eu
umask 022
cd "$(dirname "$0")"

prefix=''
[ ! -f prefix ] || prefix=$(cat prefix)
program=$prefix/usr/local/bin/redraft
config=$prefix/etc/redraft
units=$prefix/etc/systemd/system
# This marks a change that the services have yet to see. It outlives a run that is cut off.
pending=$config/restart-pending

fail() {
	printf 'install.sh: %s\n' "$1" >&2
	exit 1
}

check_host() {
	if [ -z "$prefix" ]; then
		[ -d /run/systemd/system ] || fail "this host does not run systemd; --prefix DIR copies only the files"
		[ "$(id -u)" = 0 ] || exec sudo -n sh "$PWD/host.sh"
	fi
	[ -f redraft.env ] || [ -f "$config/redraft.env" ] || fail "this host has no settings yet; pass --env FILE"
}

# The trial is beside the program's place, since the temporary folder may forbid running programs.
try_program() {
	mkdir -p "${program%/*}"
	install -m 755 redraft "$program.trial"
	version=$("$program.trial" version) || version=''
	rm "$program.trial"
	[ -n "$version" ] || fail "the new program does not run on this $(uname -sm) host; nothing was changed"
}

# put MODE FROM TO replaces a file in one step, and only if it differs.
put() {
	if cmp -s "$2" "$3"; then
		chmod "$1" "$3"
		return
	fi
	touch "$pending"
	mkdir -p "${3%/*}"
	install -m "$1" "$2" "$3.new"
	mv -f "$3.new" "$3"
	printf 'wrote %s\n' "$3"
}

put_files() {
	mkdir -p "$config"
	chmod 700 "$config"
	put 755 redraft "$program"
	for unit in systemd/*.service systemd/*/*.conf; do
		put 644 "$unit" "$units/${unit#systemd/}"
	done
	[ ! -f redraft.env ] || put 600 redraft.env "$config/redraft.env"
	[ -f services ] || [ -f "$config/services" ] || echo worker,reviewer >services
	[ ! -f services ] || put 600 services "$config/services"
}

start_services() {
	getent passwd redraft >/dev/null ||
		useradd --system --user-group --home-dir /var/lib/redraft --shell /usr/sbin/nologin redraft
	systemctl daemon-reload
	wanted=''
	for name in worker reviewer dashboard; do
		if grep -qw "$name" "$config/services"; then
			wanted="$wanted redraft-$name.service"
		else
			systemctl --quiet disable --now "redraft-$name.service"
		fi
	done
	action=start
	[ ! -f "$pending" ] || action=restart
	for unit in $wanted; do
		systemctl --quiet enable "$unit"
		systemctl "$action" "$unit"
	done
	rm -f "$pending"
	sleep 3 # A bad setting or a store out of reach ends a service within this time.
	for unit in $wanted; do
		systemctl --quiet is-active "$unit" || fail "$unit did not stay up; see journalctl -u $unit"
		echo "$unit is running"
	done
}

note_missing_programs() {
	command -v bwrap >/dev/null || echo "note: checks need the package bubblewrap"
	[ -x /usr/local/bin/claude ] || [ -x /usr/bin/claude ] ||
		echo "note: claude models need Claude Code in /usr/local/bin or /usr/bin"
}

check_host
try_program
put_files
if [ -z "$prefix" ]; then
	start_services
	note_missing_programs
else
	rm -f "$pending"
fi
echo "installed $version"
