package listen

import (
	"cmp"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
)

// unknownLoginNode stands in the command for the user to replace, when a job does not say where it came from.
const unknownLoginNode = "LOGIN-NODE"

// A machine is what can be known of this host without asking the network, which could delay the start.
type machine struct {
	getenv     func(string) string
	name       string
	hasAddress func(netip.Addr) bool
}

// A hop is an SSH server.
type hop struct {
	host string
	port string // empty for 22
}

func (h hop) hostPort() string {
	host := h.host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if h.port == "" {
		return host
	}
	return host + ":" + h.port
}

// route finds the way from the user's computer to this machine. jump is zero when the way is direct.
// remote is false when nothing suggests that the user sits elsewhere.
func (m machine) route() (jump, target hop, remote bool) {
	session, overSSH := parseSSHConnection(m.getenv("SSH_CONNECTION"))
	submitHost, inJob := m.job()
	here := hop{host: m.name}
	switch {
	case !inJob || sameHost(submitHost, m.name): // salloc leaves the user on the login node.
		if overSSH {
			here = session.server(m.name)
		}
		return hop{}, here, overSSH || inJob
	case !overSSH:
		return hop{host: cmp.Or(submitHost, unknownLoginNode)}, here, true
	case m.hasAddress(session.serverAddress): // The user went on by SSH from a login node to the job's node.
		here.port = session.serverPort
		return hop{host: cmp.Or(submitHost, session.clientAddress.String())}, here, true
	}
	// The job inherited the variable from the session that submitted it, so it describes the login node.
	return session.server(submitHost), here, true
}

func (m machine) job() (submitHost string, inJob bool) {
	for _, variables := range []struct{ id, submitHost string }{
		{"SLURM_JOB_ID", "SLURM_SUBMIT_HOST"},
		{"PBS_JOBID", "PBS_O_HOST"},
		{"LSB_JOBID", "LSB_SUB_HOST"},
	} {
		if m.getenv(variables.id) != "" {
			return m.getenv(variables.submitHost), true
		}
	}
	return "", false
}

func sameHost(a, b string) bool {
	a, _, _ = strings.Cut(a, ".")
	b, _, _ = strings.Cut(b, ".")
	return strings.EqualFold(a, b)
}

type sshSession struct {
	clientAddress, serverAddress netip.Addr
	serverPort                   string // empty for 22
}

func parseSSHConnection(value string) (session sshSession, ok bool) {
	fields := strings.Fields(value) // client address and port, server address and port
	if len(fields) != 4 {
		return session, false
	}
	client, clientErr := netip.ParseAddr(fields[0])
	server, serverErr := netip.ParseAddr(fields[2])
	session = sshSession{clientAddress: client.Unmap(), serverAddress: server.Unmap()}
	if fields[3] != "22" {
		session.serverPort = fields[3]
	}
	return session, clientErr == nil && serverErr == nil
}

// server prefers the address, since a cluster's name may lead to any of its login nodes.
// A private address may sit behind a gateway, though, and then the node's full name is the better guess.
func (s sshSession) server(name string) hop {
	isPublic := s.serverAddress.IsGlobalUnicast() && !s.serverAddress.IsPrivate()
	if !isPublic && isFullyQualified(name) {
		return hop{name, s.serverPort}
	}
	return hop{s.serverAddress.String(), s.serverPort}
}

func isFullyQualified(name string) bool {
	_, topLevel, ok := strings.CutLast(name, ".")
	return ok && !slices.Contains([]string{"local", "localdomain", "internal", "cluster", "lan"}, topLevel)
}

func hostname() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "localhost")
}

func hasAddress(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(address.AsSlice())
	})
}
