# A one-node Slurm on loopback, with everything in the folder $work. It needs root.
# shellcheck shell=bash disable=SC2154

cluster_start() { # PROCTRACK
    local host
    host=$(hostname -s)
    export SLURM_CONF=$work/slurm.conf
    mkdir -p "$work"/{state,spool}
    head -c 128 /dev/urandom | install -m 600 /dev/stdin "$work/key"
    echo CgroupPlugin=autodetect >"$work/cgroup.conf"
    cat >"$SLURM_CONF" <<END
ClusterName=gpufast
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/$1
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
    munged -F -f --key-file "$work/key" --socket "$work/munge" --pid-file "$work/munge.pid" \
        --seed-file "$work/seed" 2>"$work/log" &
    daemons=($!)
    for _ in {1..100}; do [ -S "$work/munge" ] || sleep 0.1; done
    slurmctld -D -c >>"$work/log" 2>&1 &
    daemons+=($!)
    slurmd -D >>"$work/log" 2>&1 &
    daemons+=($!)
    for _ in {1..100}; do
        [ "$(sinfo -h -o %t 2>/dev/null)" != idle ] || return 0
        sleep 0.2
    done
    cat "$work/log" >&2
    return 1
}

cluster_stop() {
    [ -n "${daemons-}" ] || return 0
    kill "${daemons[@]:1}"
    wait "${daemons[@]:1}"
    kill "${daemons[0]}"
    wait
    daemons=()
    find /sys/fs/cgroup/*/"slurm_$(hostname -s)" -depth -type d -delete 2>/dev/null
}
