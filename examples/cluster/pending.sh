#!/bin/bash
# Usage: pending.sh ANALYSIS COUNT FOLDER
# Prints the shards that are not saved yet. Refuses a folder that another analysis or count filled,
# since its shards would pass for finished work.
set -euo pipefail
analysis=$1 count=$2 folder=$3

stamp="$count shards of $(cksum <"$analysis")"
mkdir -p "$folder"
[ -s "$folder/stamp" ] || echo "$stamp" >"$folder/stamp"
if [ "$(cat "$folder/stamp")" != "$stamp" ]; then
    echo "$folder holds the shards of another analysis or count; give a new folder" >&2
    exit 1
fi

for index in $(seq "$count"); do
    [ -e "$folder/shard-$index.varsel" ] || echo "$index"
done
