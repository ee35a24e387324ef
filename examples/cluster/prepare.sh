# shellcheck shell=bash
# What parallel.sh and slurm.sh both start with. Takes ANALYSIS COUNT FOLDER off their arguments,
# and lists the shards that are missing in FOLDER/pending.
usage="usage: $0 ANALYSIS COUNT FOLDER [options of the scheduler]"
lua=${LUA:-lua5.4}
analysis=$(realpath "${1:?$usage}")
count=${2:?$usage}
folder=$(realpath -m "${3:?$usage}")
shift 3

# varsel gives OpenBLAS's threads no work, and each would take 128 MB of a job's address space.
export OPENBLAS_NUM_THREADS=1

mkdir -p "$folder"
"$lua" "${here:?}/pending.lua" "$analysis" "$count" "$folder"
