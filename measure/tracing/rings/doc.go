// Package rings drains the event rings of a traced process into OTF2 event files.
package rings
