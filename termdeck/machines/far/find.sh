# Look for termdeck: at $wanted if that is set, or else at $known and wherever installers put it.

# With no lingering, such a systemd ends all of a user's programs at their last logout.
login=org.freedesktop.login1
if [ "$(busctl get-property $login /org/freedesktop/login1 $login.Manager KillUserProcesses)" = "b true" ] &&
    [ "$(loginctl show-user "$(id -u)" --property=Linger --value)" != yes ]; then
    say logout-kills "$(id -un)"
fi 2>/dev/null

try() {
    [ -f "$1" ] && [ -x "$1" ] || return 0
    case $1 in /*) ;; *) set -- "$PWD/$1" ;; esac
    version=$("$1" --version 2>/dev/null | tail -n 1)
    case $("$1" machine serve --help 2>&1) in
        *--if-running*) say version "${version#termdeck }"; say found "$1"; exit ;;
    esac
    case $version in
        "termdeck "[0-9]*) say old "${version#termdeck } $1" ;;
        *) say other "$1" ;;
    esac
}

name=${wanted:-termdeck}
case $name in
    \~/*) try "$HOME/${name#??}"; exit ;;
    */*) try "$name"; exit ;;
esac
try "$known"
try "$(command -v "$name")"
data=${XDG_DATA_HOME:-$HOME/.local/share}
for folder in "$HOME/.local/bin" "$HOME/.local/lib/termdeck/bin" "$HOME/bin" \
    "$data/pipx/venvs/termdeck/bin" "$HOME/.local/pipx/venvs/termdeck/bin" \
    "$data/uv/tools/termdeck/bin" "$HOME"/Library/Python/*/bin "$HOME/.nix-profile/bin" \
    /usr/local/bin /opt/homebrew/bin /home/linuxbrew/.linuxbrew/bin; do
    try "$folder/$name"
done

# Last, since a login's files may be slow, or never end. csh takes -l only by itself.
say asking-shell
for flags in "-l -i" -l ""; do
    path=$("${SHELL:-sh}" $flags -c /usr/bin/env 2>/dev/null | sed -n 's/^PATH=//p' | tail -n 1)
    [ -z "$path" ] || try "$(PATH=$path; command -v "$name")"
done
