// Package papi lists the events that the system's PAPI library can count.
package papi

// An Event is something that PAPI can count.
type Event struct{ Name, Description string }
