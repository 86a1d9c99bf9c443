#!/bin/sh
#SBATCH --array=1-4
#SBATCH --cpus-per-task=1
# From the course's folder, on a file system that the nodes share:
#   sbatch --wait slurm.sh; judge merge shard-*.json --csv grades.csv
shard=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / SLURM_ARRAY_TASK_STEP + 1))
judge grade cases/ --config judge.toml --class class -j "$SLURM_CPUS_PER_TASK" \
    --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --json "shard-$shard.json"
# Failing submissions are no failure of the job.
[ $? -le 1 ]
