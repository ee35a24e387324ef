#!/bin/bash
# Usage: parallel.sh ANALYSIS COUNT FOLDER [options of GNU parallel]
# Runs the shards that are missing, one for each processor, and then merges them all.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source-path=SCRIPTDIR
source "$here/prepare.sh"

# All the words go as arguments: in the command, parallel would replace a {} in a path.
if [ -s "$folder/pending" ] &&
    ! parallel "$@" env ::: "$lua" ::: "$here/shard.lua" ::: "$analysis" ::: "$count" ::: "$folder" ::: 1 \
        :::: "$folder/pending"; then
    echo "Not every shard is done. The same command runs only those that are missing." >&2
    exit 1
fi
"$lua" "$here/merge.lua" "$count" "$folder"
