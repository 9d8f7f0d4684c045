#!/bin/sh
# dockerd.sh HOME BASE DOCKER: the first process of the engine's namespaces. It runs until its input is closed.
set -eu
home=$1

ip link set lo up
mount -t tmpfs tmpfs /run
# Root here owns the machine's cgroups too, so they are put out of its reach.
cut -d ' ' -f 2 /proc/mounts | grep '^/sys/fs/cgroup' | xargs -n 1 mount -o remount,bind,ro
# Docker's programs need the libraries of the Debian release that they come from.
mount -t overlay -o "lowerdir=$3/usr:$2/usr" overlay /usr
export PATH="$home/bin:/usr/sbin:/usr/bin" HOME="$home" XDG_RUNTIME_DIR=/run DOCKER_HOST=unix:///run/docker.sock
hash -r
mkdir -p "$home/bin"
for name in iptables ip6tables; do ln -sf /usr/sbin/xtables-nft-multi "$home/bin/$name"; done

dockerd --rootless --config-file "$home/daemon.json" --data-root "$home/data" --exec-root /run/docker \
  --pidfile /run/docker.pid --host "$DOCKER_HOST" </dev/null >&2 &
daemon=$!
until docker version >/dev/null 2>&1; do
  kill -0 $daemon
  sleep 0.1
done
echo ready

cat >/dev/null
docker ps --all --quiet | xargs -r docker rm --force --volumes >/dev/null
docker network prune --force >/dev/null
docker volume prune --force --all >/dev/null
kill $daemon
wait $daemon
