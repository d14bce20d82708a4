#!/usr/bin/env bash
# Qualifies every node of an allocation, and reports the outliers.
#
#   sbatch --nodes=64 qualify.sbatch results [FLAGS FOR qualify...]
#   sbatch --nodes=64 --gpus-per-node=8 qualify.sbatch results --device all
#
# The nodes must share `results`, the program ($ESMARK, or esmark in PATH) and the hub
# cache: run `esmark fetch` first. Each node's time limit is $NODE_SECONDS, 1800 by
# default.
#
#SBATCH --job-name=esmark
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --ntasks-per-node=1
#SBATCH --no-kill
#SBATCH --no-requeue
set -euo pipefail

out=${1:?usage: sbatch qualify.sbatch FOLDER [FLAGS...]}
shift
esmark=${ESMARK:-esmark}

# Require an empty folder, or an earlier job's result could hide a node that has died.
mkdir -p "$out"
if [[ -n $(ls -A "$out") ]]; then
  echo "$out is not empty" >&2
  exit 2
fi
scontrol show hostnames "$SLURM_JOB_NODELIST" >"$out/hosts.txt"

# A job step gets only the GPUs that the job requested, even with --exclusive.
gpus=${SLURM_GPUS_PER_NODE:-}
if [[ -z $gpus && $(sinfo --noheader --nodes="$SLURM_JOB_NODELIST" --format=%G) == *gpu:* ]]; then
  echo "warning: these nodes have GPUs. To test them, give sbatch --gpus-per-node=N" >&2
fi

# Run one job step per node, because a single step for all nodes would not start if any
# of them were dead.
while read -r node; do
  timeout --kill-after=60 "${NODE_SECONDS:-1800}" \
    srun --nodes=1 --ntasks=1 --nodelist="$node" --whole --cpu-bind=none \
    ${gpus:+"--gpus-per-node=$gpus"} \
    "$esmark" qualify --out "$out/$node" "$@" </dev/null >"$out/$node.log" 2>&1 &
done <"$out/hosts.txt"
wait

"$esmark" fleet "$out" --expect "$out/hosts.txt" --out "$out"
