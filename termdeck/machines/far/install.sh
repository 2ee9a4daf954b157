# Install $wheel, which is in base64, as $wheel_name with $requirements. $present is the termdeck
# that is here already, if any.

login_path=$PATH
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin:/usr/local/bin:/opt/homebrew/bin
# Half an installation is worse than either version, so it goes on if the connection is lost.
trap '' HUP PIPE
scratch=$(mktemp -d) || { say failed "it has no temporary folder"; exit; }
trap 'rm -rf "$scratch"' EXIT
log=$scratch/log

fail() {
    say "$1" "$({ grep -i '^ *error\|^ *×' "$log" || grep . "$log"; } | tail -n 1)"
    exit
}
is_new() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1; }
has_uv() { command -v uv >/dev/null; }
has_pip() { "$venv/bin/python" -m pip --version >/dev/null 2>&1; }
put() {
    if has_pip; then
        "$venv/bin/python" -m pip install --disable-pip-version-check --no-input --retries 2 "$@"
    else
        uv pip install --python "$venv/bin/python" "$@"
    fi >"$log" 2>&1
}

make_venv() {
    for python in python3 python3.14 python3.13 python3.12 python3.11 \
        "$HOME"/.pyenv/versions/3.*/bin/python3 "$HOME"/mini*/bin/python3; do
        is_new "$python" || continue
        "$python" -m venv --clear "$venv" >"$log" 2>&1 && return
        lacking=no-venv
    done
    rm -rf "$venv"
    has_uv && uv venv --no-project --python '>=3.11' "$venv" >"$log" 2>&1 && return
    [ -n "$lacking" ] || python3 --version >"$log" 2>/dev/null
    fail "${lacking:-no-python}"
}

# It is upgraded where it is, since the keeper and the agents' hooks go on using that path. A
# checkout or a system's package is left alone.
own=$HOME/.local/lib/termdeck
venv=$own
if [ -n "$present" ]; then
    theirs=$(dirname "$(dirname "$(readlink -f "$present" 2>/dev/null || echo "$present")")")
    for package in "$theirs"/lib/python*/site-packages/termdeck; do
        [ -f "$theirs/pyvenv.cfg" ] && [ -w "$package" ] && is_new "$theirs/bin/python" && venv=$theirs
    done
fi
lacking=
if ! is_new "$venv/bin/python"; then
    say step "Making a Python environment in $venv"
    make_venv
fi
has_pip || has_uv || "$venv/bin/python" -m ensurepip >"$log" 2>&1 || fail no-venv

printf %s "$wheel" | "$venv/bin/python" -m base64 -d >"$scratch/$wheel_name" 2>"$log" || fail failed
printf '%s\n' "$requirements" >"$scratch/requirements.txt"
# These come first: if they cannot be had, the termdeck that is here still works.
say step "Installing the packages that it needs"
if ! put -r "$scratch/requirements.txt"; then
    grep -qi 'versions: none\|connection\|failed to fetch\|network' "$log" && fail no-index
    fail failed
fi
say step "Installing termdeck in $venv"
put --force-reinstall --no-deps "$scratch/$wheel_name" || fail failed

program=$venv/bin/termdeck
"$program" --version >"$log" 2>&1 || fail failed
link=$HOME/.local/bin/termdeck
if [ "$venv" = "$own" ] && [ ! -e "$link" ]; then
    mkdir -p "${link%/*}" && ln -sf "$program" "$link"
fi
if [ -n "$present" ] && [ ! "$present" -ef "$program" ]; then say left "$present"; fi
# A server that starts now must not pass these on to its programs.
trap - HUP PIPE
PATH=$login_path
if "$program" server status >/dev/null 2>&1; then
    say step "Restarting its server; programs keep running"
    "$program" server restart >"$log" 2>&1 || fail no-restart
fi
say installed "$program"
