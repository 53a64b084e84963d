#!/bin/bash
# A run that outlasts its jobs: sbatch examples/slurm.sh, in a folder that has scene.csv and scene.opts.
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --cpus-per-task=1
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Ten minutes before the end, every rank is told to finish its step and save.
#SBATCH --signal=USR1@600
set -eo pipefail

cpus=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$cpus
if [ -f state.h5 ]; then start=(-relcp_restart state.h5); else start=(-relcp_bodies scene.csv -relcp_overwrite); fi

# In some versions of Slurm, srun does not inherit the count, and a rank's threads would share one CPU.
srun --cpus-per-task="$cpus" relcp "${start[@]}" -options_file scene.opts \
  -relcp_checkpoint state.h5 -relcp_checkpoint_interval 1000 \
  -relcp_trajectory run.vtkhdf -relcp_trajectory_interval 100 -relcp_stats steps.csv -relcp_final end.csv |
  tee last_job.log

if grep -q '^Interrupted by' last_job.log; then scontrol requeue "$SLURM_JOB_ID"; fi
