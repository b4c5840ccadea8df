package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
)

func printJSON(out io.Writer, document any) error {
	err := json.MarshalWrite(out, document, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err == nil {
		_, err = fmt.Fprintln(out)
	}
	return err
}
