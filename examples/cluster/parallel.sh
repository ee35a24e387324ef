#!/bin/bash
# Usage: parallel.sh ANALYSIS COUNT FOLDER [options of GNU parallel]
# Runs the shards that are missing, one for each processor, and then merges them all.
set -euo pipefail
usage="usage: $0 ANALYSIS COUNT FOLDER [options of GNU parallel]"
here=$(realpath "$(dirname "$0")") lua=${LUA:-lua5.4}
analysis=$(realpath "${1:?$usage}") count=${2:?$usage} folder=$(realpath -m "${3:?$usage}")
shift 3

"$here/pending.sh" "$analysis" "$count" "$folder" |
    parallel --no-run-if-empty --quote "$@" \
        env OPENBLAS_NUM_THREADS=1 "$lua" "$here/shard.lua" "$analysis" "$count" "$folder" 1 {} ||
    {
        echo "Not every shard is done. The same command runs only those that are missing." >&2
        exit 1
    }
"$lua" "$here/merge.lua" "$count" "$folder"
