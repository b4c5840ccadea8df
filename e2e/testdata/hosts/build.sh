#!/bin/sh
# Makes four test hosts, n0 to n3, and lives as long as they should. It runs as the first process of namespaces of its
# own, which become n0, so the machine's network stays as it is.
#
# The hosts share /mnt/work and /mnt/bin, which are the two arguments, and nothing else that can be written.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ "$1" = boot ]; then
	hostname "$2"
	mount -t tmpfs none /tmp
	mount -t tmpfs none /dev/shm
	mount -t sysfs none /sys # where UCX looks for interfaces
	ip link set lo up
	echo > "/mnt/$2.booted"
	while :; do sleep 1000 & wait; done # which also reaps orphans
fi

mount -t tmpfs none /mnt
mkdir /mnt/work /mnt/bin
mount --bind "$1" /mnt/work
mount --bind "$2" /mnt/bin
cp "$0" "$(dirname "$0")/rsh" /mnt
cd /mnt
echo 127.0.0.1 localhost > hosts
for n in 0 1 2 3; do echo "10.77.0.1$n n$n" >> hosts; done
mount --bind hosts /etc/hosts

ip link add name bridge0 type bridge
ip link set bridge0 up
ip link add name to-n0 type veth peer name eth0
ip link set to-n0 master bridge0 up
ip address add 10.77.0.10/24 dev eth0
ip link set eth0 up
for n in 1 2 3; do
	mkfifo "n$n.booted"
	unshare --net --uts --ipc --pid --mount-proc --time --monotonic "${n}7000" --boottime "${n}7000" --fork \
		sh build.sh boot "n$n" &
	echo $! > "n$n.pid"
	read -r _ < "n$n.booted"
	ip link add name "to-n$n" type veth peer name eth0 netns $!
	ip link set "to-n$n" master bridge0 up
	nsenter --target $! --net sh -c "ip address add 10.77.0.1$n/24 dev eth0 && ip link set eth0 up"
done
ln -s /dev/stdout n0.booted
exec sh build.sh boot n0
