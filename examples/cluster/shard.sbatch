#!/bin/bash
#SBATCH --job-name=varsel-shard
#SBATCH --nodes=1
#SBATCH --ntasks=1
# Usage: shard.sbatch OFFSET COMMAND...
# One task of an array that slurm.sh submits: the command, with its threads and its shard's index.
offset=$1
shift
exec "$@" "${SLURM_CPUS_PER_TASK:-1}" "$((offset + SLURM_ARRAY_TASK_ID))"
