#!/bin/bash
#SBATCH --job-name=earshot
#SBATCH --array=1-20
#SBATCH --cpus-per-task=1
#SBATCH --output=earshot-%A-%a.log
# Runs an Earshot command as a Slurm job array, one shard in each task. Submit it again to finish what is missing:
#
#   sbatch --array=1-100 earshot.sbatch earshot-enhance --list files.txt -o clean/
#
# The array must be a range without gaps.
set -euo pipefail

shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
shards=$((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1))
exec "$@" --shard "$shard/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" --skip-existing --json
