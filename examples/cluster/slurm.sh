#!/bin/bash
# Usage: slurm.sh ANALYSIS COUNT FOLDER [options of sbatch for the shards]
# Submits the shards that are missing as a job array, and a merge that waits for them. If a shard
# fails the merge is cancelled; run the same command again once the array has ended.
set -euo pipefail
usage="usage: $0 ANALYSIS COUNT FOLDER [options of sbatch for the shards]"
here=$(realpath "$(dirname "$0")") lua=${LUA:-lua5.4}
analysis=$(realpath "${1:?$usage}") count=${2:?$usage} folder=$(realpath -m "${3:?$usage}")
shift 3

pending=$("$here/pending.sh" "$analysis" "$count" "$folder" | paste -s -d ,)
after=()
if [ -n "$pending" ]; then
    array=$(sbatch --parsable --array="$pending" --output="$folder/shard-%a.log" "$@" \
        "$here/shard.sbatch" "$lua" "$here/shard.lua" "$analysis" "$count" "$folder")
    after=(--dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes)
    echo "job $array: shards $pending"
fi
merge=$(sbatch --parsable --job-name=varsel-merge --output="$folder/merge.log" "${after[@]}" \
    --wrap="$(printf '%q ' "$lua" "$here/merge.lua" "$count" "$folder")")
echo "job $merge: the merge, which writes $folder/merge.log and $folder/fit.varsel"
