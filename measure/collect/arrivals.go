//go:build linux && amd64 && cgo

package collect

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An arrival is a message from a process of the same user.
type arrival struct {
	pid     int
	segment *os.File // of a process that has started
	// A process that has finished, or `cubist run`, waits until this is closed.
	connection *os.File
}

// A door is the socket that processes knock on.
type door int

// wait returns when someone knocks, or after some time.
func (d door) wait(limit time.Duration) {
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(d), Events: unix.POLLIN}}, int(max(0, limit.Milliseconds())))
}

// arrivals returns the messages that wait, in order.
func (d door) arrivals() (all []arrival) {
	for {
		connection, _, err := unix.Accept4(int(d), unix.SOCK_CLOEXEC)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return all
		}
		if a, ok := receive(connection); ok {
			all = append(all, a)
		} else {
			_ = unix.Close(connection)
		}
	}
}

// shut turns later processes away, so that they start a collector of their own. Those that got in before still arrive.
func (d door) shut() { _ = unix.Shutdown(int(d), unix.SHUT_RDWR) }

func receive(connection int) (a arrival, ok bool) {
	peer, err := unix.GetsockoptUcred(connection, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(peer.Uid) != os.Geteuid() {
		return a, false
	}
	_ = unix.SetsockoptTimeval(connection, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Sec: 5})
	kind, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	n, controlBytes, err := 0, 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		n, controlBytes, _, _, err = unix.Recvmsg(connection, kind, control, unix.MSG_CMSG_CLOEXEC)
	}
	if err != nil || n == 0 {
		return a, false
	}
	a.pid = int(peer.Pid)
	if messages, _ := unix.ParseSocketControlMessage(control[:controlBytes]); len(messages) == 1 && kind[0] == messageStarted {
		if descriptors, _ := unix.ParseUnixRights(&messages[0]); len(descriptors) == 1 {
			a.segment = os.NewFile(uintptr(descriptors[0]), "segment")
		}
	}
	a.connection = os.NewFile(uintptr(connection), "connection")
	return a, true
}
