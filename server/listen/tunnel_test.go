package listen

import (
	"cmp"
	"net"
	"net/netip"
	"testing"
)

// boundTo is a listener that only has an address.
type boundTo struct {
	net.Listener
	ip string
}

func (b boundTo) Addr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(b.ip), Port: defaultPort} }

func TestTunnel(t *testing.T) {
	type env = map[string]string
	const (
		ssh     = "SSH_CONNECTION"
		public  = "198.51.100.9 50000 192.0.2.7 22"
		private = "198.51.100.9 50000 10.0.0.7 22"
		forward = "ssh -L 7474:127.0.0.1:7474 -N "
	)
	for _, test := range []struct {
		name, host, bound, socket string
		env                       env
		want                      string
	}{
		{name: "own computer"},
		{name: "broken variable", env: env{ssh: "a b c d"}},
		{name: "public address", host: "login1.example.org", env: env{ssh: public}, want: forward + "ada@192.0.2.7"},
		{name: "private address", host: "login1.example.org", env: env{ssh: private}, want: forward + "ada@login1.example.org"},
		{name: "private address, short name", host: "login1", env: env{ssh: private}, want: forward + "ada@10.0.0.7"},
		{name: "private address, inner name", host: "login1.cluster", env: env{ssh: private}, want: forward + "ada@10.0.0.7"},
		{name: "IPv6 and a port", env: env{ssh: "2001:db8::9 50000 2001:db8::7 2222"}, want: forward + "-p 2222 ada@2001:db8::7"},
		{name: "wildcard", bound: "::", env: env{ssh: public}, want: forward + "ada@192.0.2.7"},
		{name: "IPv6 loopback", bound: "::1", env: env{ssh: public}, want: "ssh -L '7474:[::1]:7474' -N ada@192.0.2.7"},
		{
			name: "Slurm", env: env{"SLURM_JOB_ID": "1", "SLURM_SUBMIT_HOST": "login1", ssh: public},
			want: forward + "-J ada@192.0.2.7 ada@node5",
		},
		{
			name: "Slurm through IPv6", env: env{"SLURM_JOB_ID": "1", ssh: "2001:db8::9 50000 2001:db8::7 2222"},
			want: forward + "-J 'ada@[2001:db8::7]:2222' ada@node5",
		},
		{
			name: "Slurm behind a gateway", env: env{"SLURM_JOB_ID": "1", "SLURM_SUBMIT_HOST": "login1.example.org", ssh: private},
			want: forward + "-J ada@login1.example.org ada@node5",
		},
		{
			name: "allocation, still on the login node", host: "login1.example.org",
			env:  env{"SLURM_JOB_ID": "1", "SLURM_SUBMIT_HOST": "login1", ssh: public},
			want: forward + "ada@192.0.2.7",
		},
		{
			name: "SSH into the job's node", env: env{"SLURM_JOB_ID": "1", ssh: "10.0.0.7 50000 10.0.1.5 22"},
			want: forward + "-J ada@10.0.0.7 ada@node5",
		},
		{name: "PBS", env: env{"PBS_JOBID": "1", "PBS_O_HOST": "login1"}, want: forward + "-J ada@login1 ada@node5"},
		{name: "LSF", env: env{"LSB_JOBID": "1", "LSB_SUB_HOST": "login1"}, want: forward + "-J ada@login1 ada@node5"},
		{name: "job from nowhere", env: env{"LSB_JOBID": "1"}, want: forward + "-J ada@LOGIN-NODE ada@node5"},
		{name: "socket", socket: "/tmp/c.sock", want: "ssh -L 7474:/tmp/c.sock -N ada@node5"},
		{
			name: "awkward socket", socket: "/tmp/ada's 5%:a", env: env{ssh: public},
			want: `ssh -L '7474:/tmp/ada'\''s 5%%\:a' -N ada@192.0.2.7`,
		},
	} {
		l := Listener{Listener: boundTo{ip: cmp.Or(test.bound, loopback)}, socketPath: test.socket, port: defaultPort}
		got := l.tunnel(machine{
			getenv:     func(name string) string { return cmp.Or(test.env[name], env{"USER": "ada"}[name]) },
			name:       cmp.Or(test.host, "node5"),
			hasAddress: func(address netip.Addr) bool { return address.String() == "10.0.1.5" },
		})
		if got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}
