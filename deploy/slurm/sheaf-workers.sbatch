#!/bin/bash
# Starts a Sheaf worker on each node of an allocation:
#
#     sbatch --nodes 4 --gpus-per-node 2 --time 8:00:00 sheaf-workers.sbatch KEYFILE [WORKER OPTION]...
#
# The nodes must see KEYFILE and the program, which is $SHEAF or else on the PATH. A worker leaves after five
# idle minutes (--idle-exit changes that), and hands its work back before the time limit.
#
#SBATCH --job-name=sheaf
#SBATCH --ntasks-per-node=1
#SBATCH --signal=TERM@30
set -euo pipefail

if [[ ${1:-} == --on-node ]]; then
    shift
    # Drivers show only the GPUs in Slurm's CUDA_VISIBLE_DEVICES and the like. Where it gave none, those are
    # unset and every GPU would show, so the worker keeps to its cores.
    device=gpu
    [[ -n ${SLURM_STEP_GPUS:-} ]] || device=cpu
    export POCL_MAX_PTHREAD_COUNT=$SLURM_CPUS_ON_NODE
    if [[ -n ${GPU_DEVICE_ORDINAL:-} ]]; then
        # Intel's driver reads only this mask, which older Slurms do not set.
        export ZE_AFFINITY_MASK=${ZE_AFFINITY_MASK:-$GPU_DEVICE_ORDINAL}
        # AMD's applies both of these, the second to what the first has left and numbered afresh.
        [[ -z ${ROCR_VISIBLE_DEVICES:-} ]] || unset GPU_DEVICE_ORDINAL
    fi
    # The worker and the drivers need a cache, and a node may have the home folder read-only or not at all.
    cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}
    if ! mkdir -p "$cache" 2>/dev/null || [[ ! -w $cache ]]; then
        cache=${TMPDIR:-/tmp}/sheaf-cache-$UID
        mkdir -m 700 "$cache" 2>/dev/null || [[ -O $cache && ! -L $cache ]] || cache=$(mktemp -d)
        export XDG_CACHE_HOME=$cache
    fi
    exec "${SHEAF:-sheaf}" worker --name "$SLURMD_NODENAME-$SLURM_JOB_ID" --device "$device" --idle-exit 300 \
        --farm "$@"
fi

if [[ ! -r ${1:-} ]]; then
    echo "usage: sbatch [SLURM OPTION]... sheaf-workers.sbatch KEYFILE [WORKER OPTION]..." >&2
    exit 2
fi
# Slurm keeps this script on the first node alone, so its text goes to the others. One worker's end, idle or
# not, must not end the rest.
exec srun --kill-on-bad-exit=0 --wait=0 ${SLURM_CPUS_PER_TASK:+--cpus-per-task="$SLURM_CPUS_PER_TASK"} \
    bash -c "$(<"$0")" sheaf-worker --on-node "$@"
