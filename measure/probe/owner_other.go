//go:build !unix

package probe

func sameOwner(_, _ string) bool { return false }
