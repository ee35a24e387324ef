#!/bin/bash
#SBATCH --job-name=varsel-merge
#SBATCH --nodes=1
#SBATCH --ntasks=1
# Runs the given command. Unlike the text of --wrap, a script's arguments pass through no shell.
exec "$@"
