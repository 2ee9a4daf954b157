# Claude Code's status line: keep what it tells for the meter, then run the user's own.
#
#   status_line.sh SESSIONS_FOLDER PYTHON
#
# It runs after every message, so it uses the shell's builtins and writes files. No server is
# asked, so none can make it wait. `status_line.py` reads the files.

told=
while IFS= read -r line || [ -n "$line" ]; do told=$told$line; done

folder=$1/$TERMDECK_SESSION/status
id=${told#*\"session_id\"*\"}
id=${id%%\"*}

keep() {
    case $id in '' | *[!A-Za-z0-9_-]*) return ;; esac
    [ -d "$folder" ] || mkdir -m 700 "$folder" || return
    # The conversation's name comes from the user's words, which are never stored unmasked.
    case $told in
        *\"session_name\":*,\"model\":*)
            kept=${told%%\"session_name\":*}\"model\":${told#*,\"model\":} ;;
        *) kept=$told ;;
    esac
    # The cost may start from an earlier process's or a parent's, so its first value is kept too.
    read -r count <"$folder/count"
    if [ "$count" != "$TERMDECK_LAUNCH $id" ]; then
        printf '%s\n' "$kept" >"$folder/$id.first" && echo "$TERMDECK_LAUNCH $id" >"$folder/count"
    fi
    printf '%s\n' "$kept" >"$folder/$id.last"
}

# The cache sets `own` to the user's command, unless their settings have changed since.
cache=$folder/own
unset own count
{
    keep
    [ -r "$cache" ] && . "$cache"
    [ "${own+known}" ] || eval "$("$2" -I -S "${0%/*}/own_status_line.py" "$cache")"
} 2>/dev/null

# It takes this process's place, so Claude Code is its parent and can end it.
[ -z "$own" ] || exec /bin/sh -c "$own" <<END
$told
END
# For no output at all, Claude Code would keep an empty row.
printf '\033[0m'
