#!/bin/bash
# Runs a command in a private copy of a prepared Wine prefix; see running-m.md.
#     sbatch m.sbatch PREFIX COMMAND...
# M_FOLDER is where the program is, if not in C:\Warp.
#SBATCH --job-name=M
#SBATCH --nodes=1
#SBATCH --gres=gpu:2
#SBATCH --mem=128G
#SBATCH --time=24:00:00
set -euo pipefail
template=${1:?usage: sbatch m.sbatch PREFIX COMMAND...}
shift

# Jobs that share a prefix share a wineserver, which ends with the first of them.
scratch=$(mktemp -d --tmpdir "m-$SLURM_JOB_ID.XXXXXX")
export WINEPREFIX=$scratch/prefix
unset TMPDIR # Slurm sets it, and Debian's Wine 10.0 aborts on it

clean_up() {
    if wineserver -k; then wineserver -w; fi
    rm -rf "$scratch"
}
trap clean_up EXIT

cp -a "$template/." "$WINEPREFIX"
# On the job's own kind of GPU. What the cache holds is not compiled again.
nvcuda-setup warm "${M_FOLDER:-C:\Warp}" || echo "m.sbatch: not all was warmed, so M may start slowly" >&2
"$@"
