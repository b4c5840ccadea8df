package catalogue

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Paths and names from profiles can have any bytes, and SQLite keeps them. PostgreSQL takes neither NUL nor what is not
// UTF-8, so each such byte goes there as a mark and two hexadecimal digits. Unicode reserves the mark for such uses.
const mark = '\uFDD0'

var escapedByte = regexp.MustCompile(string(mark) + "[0-9a-f]{2}")

func escape(text string) string {
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == mark || r == utf8.RuneError && size == 1 {
			size = 1 // the rest of a mark is then no UTF-8 either
			fmt.Fprintf(&escaped, "%c%02x", mark, text[0])
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}

func unescape(text string) string {
	if !strings.ContainsRune(text, mark) {
		return text
	}
	return escapedByte.ReplaceAllStringFunc(text, func(escaped string) string {
		b, _ := strconv.ParseUint(escaped[len(escaped)-2:], 16, 8) // the pattern has checked
		return string([]byte{byte(b)})
	})
}

// escapeAll turns the arguments of a statement into the values that SQLite would get, and escapes the texts.
func escapeAll(args []any) (values []any, err error) {
	values = make([]any, len(args))
	for i, arg := range args {
		if values[i], err = driver.DefaultParameterConverter.ConvertValue(arg); err != nil {
			return nil, err
		}
		if text, isText := values[i].(string); isText {
			values[i] = escape(text)
		}
	}
	return values, nil
}

// unescapeAll wraps those of a row's addresses that can take text.
func unescapeAll(columns []any) []any {
	for i, column := range columns {
		if _, scans := column.(sql.Scanner); scans || reflect.TypeOf(column).Elem().Kind() == reflect.String {
			columns[i] = unescaping{column}
		}
	}
	return columns
}

type unescaping struct{ column any }

// Scan implements [sql.Scanner].
func (u unescaping) Scan(value any) error {
	text, isText := value.(string)
	if isText {
		text = unescape(text)
		value = text
	}
	if scanner, scans := u.column.(sql.Scanner); scans {
		return scanner.Scan(value)
	} else if !isText {
		return fmt.Errorf("%T is not text", value)
	}
	reflect.ValueOf(u.column).Elem().SetString(text)
	return nil
}
