#!/bin/bash
#SBATCH --job-name=varsel-shard
#SBATCH --nodes=1
#SBATCH --ntasks=1
# One task of the array that slurm.sh submits: the given command, with its threads and its index.

# The last bits of a QR depend on the BLAS's threads, and every shard should see the same ones.
export OPENBLAS_NUM_THREADS=1
exec "$@" "${SLURM_CPUS_PER_TASK:-1}" "$SLURM_ARRAY_TASK_ID"
