#!/usr/bin/env bash
# Presses Tab in real shells, renders the man page, and runs on a terminal that takes no escape codes.
#
#   QUEENS=target/release/queens scripts/test-shells.sh
#
# It needs bash, fish, zsh, groff and util-linux's `script`.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin" "$scratch/work"
ln -s "$(realpath "${QUEENS:?names the binary}")" "$scratch/bin/queens"
export PATH=$scratch/bin:$PATH HOME=$scratch
cd "$scratch/work"
touch only-shard.ckpt

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# completed SHELL LINE: types the line and Tab, and prints what the line became.
completed() {
    local start
    case $1 in
    fish)
        fish --no-config -c "queens completions fish | source; complete -C '$2'"
        return
        ;;
    bash) start='bash --norc -i' ;;
    zsh) start='zsh -f -i' ;;
    esac
    # Ctrl-A puts `echo` before the completed line.
    {
        [[ $1 != zsh ]] || echo 'bindkey -e; autoload -U compinit; compinit -u'
        echo "source <(queens completions $1)"
        printf '%s\t\001echo >../line \nexit\n' "$2"
    } | TERM=xterm timeout 60 script -qec "$start" /dev/null >/dev/null
    cat ../line
}

for shell in bash fish zsh; do
    while IFS='|' read -r line expected; do
        got=$(completed "$shell" "$line" </dev/null)
        [[ $got == *"$expected"* ]] || fail "$shell completed '$line' as '$got'"
    done <<'CASES'
queens 20 --che|--checkpoint
queens 20 --engine pa|parity
queens --board b --che|--checkpoint
queens squ|squares
queens merge |only-shard.ckpt
queens 20 --checkpoint on|only-shard.ckpt
CASES
    echo "$shell completes"
done

queens manpage >../queens.1
warnings=$(groff -man -Tutf8 -ww -z ../queens.1 2>&1)
[[ -z $warnings ]] || fail "groff warns: $warnings"
page=$(groff -man -Tutf8 -P-cbou ../queens.1)
for text in ENVIRONMENT 'EXIT STATUS' '18×18'; do
    [[ $page == *"$text"* ]] || fail "the man page lacks $text"
done
echo "the man page renders"

# on_terminal COMMAND: prints all that it writes to a terminal.
on_terminal() {
    script -qec "$1" /dev/null </dev/null || true
}

count='queens 26 -t 1 --checkpoint c --time-limit 1.5s'
[[ $(on_terminal "TERM=xterm $count") == *$'\e'* ]] || fail "a terminal shows no bar"
for setting in TERM=dumb '-u TERM'; do
    shown=$(on_terminal "env $setting $count; env $setting queens oeis --from 26 --to 26 | true")
    [[ $shown == *Stopped* && $shown != *$'\e'* ]] || fail "with $setting: $shown"
done
for arguments in --help '8 --help' '8 --json'; do
    [[ $(on_terminal "TERM=xterm queens $arguments") == *$'\e'* ]] || fail "$arguments has no colour"
    [[ $(on_terminal "TERM=xterm queens $arguments --color never") != *$'\e'* ]] ||
        fail "--color never does not reach $arguments"
done
echo "terminals get only the escape codes that they take"
