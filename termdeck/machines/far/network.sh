# Two machines give the same answer only if they have one loopback.
say network "$({ cat /proc/sys/kernel/random/boot_id && readlink /proc/self/ns/net || uname -n; } 2>/dev/null | tr -d '\n')"
