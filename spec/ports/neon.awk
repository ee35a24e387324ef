# Reads the disassembly of neon.c. Each function must compute on pairs of doubles, and never on one.

/^[0-9a-f]+ <probe_/ {
    name = $2
    pairs[name] = 0
}

$3 ~ /^f/ && $3 !~ /^f(mov|csel)$/ && $4 ~ /^d[0-9]/ {
    print name " is scalar at" $0
    failed = 1
}

$3 ~ /^f/ && $4 ~ /\.2d/ {
    pairs[name]++
}

END {
    for (name in pairs) {
        count++
        if (pairs[name] == 0) {
            print name " has no NEON arithmetic"
            failed = 1
        }
    }
    if (failed || count == 0)
        exit 1
    print count " vector operations compile to NEON"
}
