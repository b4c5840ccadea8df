//go:build !unix

package probe

func lock(string) (unlock func()) { return func() {} }
