// Package collect is the process that reads the probes of one node. It names what they recorded, writes it down as it
// goes, and outlives a crash of the program.
package collect
