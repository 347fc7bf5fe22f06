# shellcheck shell=bash
# For the tests of clusters to source.

# within SECONDS COMMAND...: waits for the command to succeed.
within() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || { echo "error: timed out on: $*" >&2 && exit 1; }
        sleep 0.2
    done
}
