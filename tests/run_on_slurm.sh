#!/usr/bin/env bash
# Run the default study through a one-node SLURM of its own, and compare the tables with a local run's.
#
#     sudo tests/run_on_slurm.sh [more arguments for both runs, such as --config calls_on_submit_host=true]
#
# It needs Debian's slurmctld, slurmd, slurm-client and iproute2, and Snakemake's SLURM plugin in .venv
# (or beside $SNAKEMAKE). The cluster lives in new network, mount, host-name and process namespaces, so it
# sees no network, changes nothing outside its scratch folder, and ends with this script.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")

if [[ -z ${IN_OWN_NAMESPACES:-} ]]; then
    IN_OWN_NAMESPACES=1 exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi

work=$(mktemp -d)
echo "Working in $work"
mkdir "$work"/{etc,state,spool,local,cluster}

# SLURM cannot resolve 127.0.0.1 unless some device besides lo has an address.
hostname localhost
ip link set lo up
ip link add veth0 type veth peer name veth1
ip address add 192.0.2.1/24 dev veth0
ip link set veth0 up

# The node claims more than it may have, so that the profile is used as it is shipped.
cat > "$work/etc/slurm.conf" << CONF
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
MinJobAge=3600
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=32000
PartitionName=trial Nodes=localhost Default=YES
CONF
# Job steps lose SLURM_CONF, so the config must be in its usual place.
mount --bind "$work/etc" /etc/slurm
slurmctld
slurmd
srun --time 1 --immediate=60 true

export OPENROUTER_API_KEY=canary-$RANDOM$RANDOM$RANDOM
study() {
    "${SNAKEMAKE:-$root/.venv/bin/snakemake}" --snakefile "$root/Snakefile" --directory "$work/$1" "${@:2}" 2>&1
}
slurm=(--profile "$root/profiles/slurm" --slurm-status-command squeue --slurm-no-account --slurm-keep-successful-logs)
slurm+=(--slurm-init-seconds-before-status-checks 5)
fail() {
    echo "FAILED: $1. The logs are in $work." >&2
    exit 1
}

study local --cores 8 "$@" > "$work/local.log" || fail "the local run"
study cluster "${slurm[@]}" "$@" > "$work/cluster.log" || fail "the run on SLURM"
study cluster "${slurm[@]}" "$@" > "$work/again.log" || fail "the second run on SLURM"
grep -q "Nothing to be done" "$work/again.log" || fail "the second run had work to do"
! grep -rlF "$OPENROUTER_API_KEY" "$work"/*.log "$work/cluster" || fail "a key reached the files above"

checksums() {
    (cd "$work/$1/results" && find . -regex '.*\.\(csv\|tex\|pdf\|png\|svg\)' -exec sha256sum {} + | sort -k 2)
}
diff <(checksums local) <(checksums cluster) || fail "the results differ"
echo "Submitted to SLURM:"
squeue --states=all --noheader --format=%k | sed -En 's/_wildcards.*//; /^(rule|group)_/p' | sort | uniq -c
echo "All $(checksums cluster | wc -l) files of tables and figures are the same as the local run's."
