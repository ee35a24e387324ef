#!/bin/bash
# Usage: slurm.sh ANALYSIS COUNT FOLDER [options of sbatch for the shards]
# Submits the shards that are missing as job arrays, and a merge that waits for them. If a shard
# fails the merge is cancelled; run the same command again once the arrays have ended.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source-path=SCRIPTDIR
source "$here/prepare.sh"

# In the name of a log, Slurm expands % and drops a backslash.
logs=${folder//%/%%}
if [[ $folder == *\\* ]]; then
    echo "Slurm cannot write logs to $folder, whose name holds a backslash" >&2
    exit 1
fi

# An array's indices must be below MaxArraySize, and no more than max_array_tasks in number. We use
# at most the default's 1,000, since Slurm also limits the length of their list.
size=1000
settings=$(scontrol show config 2>/dev/null || true)
if [[ $settings =~ MaxArraySize\ *=\ *([0-9]+) ]] && ((BASH_REMATCH[1] <= size)); then
    size=$((BASH_REMATCH[1] - 1))
fi
if [[ $settings =~ max_array_tasks=([0-9]+) ]] && ((BASH_REMATCH[1] < size)); then
    size=${BASH_REMATCH[1]}
fi
if ((size < 1)); then
    echo "This cluster's MaxArraySize allows no job arrays" >&2
    exit 1
fi

# A shard's index is its array's offset plus its task's number.
tasks=()
while read -r index; do
    offset=$(((index - 1) / size * size))
    tasks[offset]+=,$((index - offset))
done <"$folder/pending"

arrays=
for offset in "${!tasks[@]}"; do
    if ! job=$(sbatch --parsable --array="${tasks[offset]#,}" --output="$logs/shard-$offset+%a.log" "$@" \
        "$here/shard.sbatch" "$offset" "$lua" "$here/shard.lua" "$analysis" "$count" "$folder"); then
        echo "Not every shard was submitted. Give the same command again once any jobs above have ended." >&2
        exit 1
    fi
    arrays+=:${job%%;*}
    echo "job $job: the missing shards from $((offset + 1)) to $((offset + size < count ? offset + size : count))"
done

job=$(sbatch --parsable --output="$logs/merge.log" \
    ${arrays:+"--dependency=afterok$arrays" --kill-on-invalid-dep=yes} \
    "$here/merge.sbatch" "$lua" "$here/merge.lua" "$count" "$folder")
echo "job $job: the merge, which writes $folder/merge.log and $folder/fit.varsel"
