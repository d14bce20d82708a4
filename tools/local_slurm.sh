#!/usr/bin/env bash
# Runs a command on a real Slurm cluster of four virtual nodes, n1 to n4, and then
# takes the cluster down. It has a network of its own, with nothing but loopback.
# n1 has two GPUs, which are only names.
#
#   sudo tools/local_slurm.sh srun --nodes=4 printenv SLURMD_NODENAME
#
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# The command finds the daemons' logs and pid files in $SLURM_STATE.
set -euo pipefail

if [[ -z ${SLURM_STATE:-} ]]; then
  SLURM_STATE=$(mktemp -d /tmp/slurm-XXXXXX)
  export SLURM_STATE
  trap 'rm -rf "$SLURM_STATE"' EXIT
  # When the first process of a pid namespace ends, so do all the daemons.
  unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
  exit
fi

hostname localhost
ip link set lo up
# With only 127.0.0.1, the resolver takes the machine to have no IPv4.
ip address add 127.0.0.2/8 dev lo

state=$SLURM_STATE
chmod 755 "$state"
mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munge.pid" --log-file="$state/munge.log" --seed-file="$state/munge.seed"

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state
SlurmctldPidFile=$state/controller.pid
SlurmctldLogFile=$state/controller.log
SlurmdSpoolDir=$state/%n
SlurmdPidFile=$state/%n.pid
SlurmdLogFile=$state/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MessageTimeout=5
SelectType=select/cons_tres
GresTypes=gpu
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 Gres=gpu:fake:2
NodeName=n[2-4] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17002-17004]
PartitionName=all Nodes=n[1-4] Default=YES State=UP
END
touch "$state"/gpu{0,1}
echo "NodeName=n1 Name=gpu Type=fake File=$state/gpu[0-1]" >"$state/gres.conf"

slurmctld
for node in n1 n2 n3 n4; do
  mkdir "$state/$node"
  slurmd -N "$node"
done
for _ in $(seq 120); do
  if [[ $(sinfo --noheader --format='%t %D' 2>/dev/null) == "idle 4" ]]; then
    "$@"
    exit
  fi
  sleep 0.5
done
tail "$state"/*.log >&2
exit 1
