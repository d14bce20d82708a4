#!/usr/bin/env bash
# Embeds a FASTA file with a job array, one shard for each task.
#
#   job=$(sbatch --parsable --array=1-64 embed.sbatch proteins.fasta.gz parts [FLAGS...])
#   sbatch --dependency=afterok:"${job%%;*}" --wrap 'esmark merge parts/*.h5 -o vectors.h5'
#
# The nodes must share the files, the program ($ESMARK, or esmark in PATH) and the hub
# cache: run `esmark fetch` first. An interrupted task resumes where it stopped. To
# rerun only some shards, give the original number of shards:
#
#   SHARDS=64 sbatch --array=7,9 ...
#
#SBATCH --job-name=esmark-embed
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --requeue
set -euo pipefail

fasta=${1:?usage: sbatch --array=1-N embed.sbatch FASTA FOLDER [FLAGS...]}
folder=${2:?usage: sbatch --array=1-N embed.sbatch FASTA FOLDER [FLAGS...]}
shift 2
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}

if [[ $* == *--logits* ]]; then
  echo "every task would write the same --logits file" >&2
  exit 2
fi

mkdir -p "$folder"
exec "${ESMARK:-esmark}" embed "$fasta" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_MAX}" \
  -o "$folder/part-$shard.h5" "$@"
