package pieces

import (
	"encoding/base64"
	"encoding/binary"
	"errors"

	"cubist/cube"
)

// Flows are what a rank has sent to others. As JSON objects they would be most of the work of reading a frame, so they
// travel as variable-length integers in Base64.
type Flows []cube.Flow

// AppendText implements [encoding.TextAppender].
func (flows Flows) AppendText(text []byte) ([]byte, error) {
	packed := make([]byte, 0, 256)
	for _, f := range flows {
		for _, n := range [...]int64{int64(f.From), int64(f.To), f.Messages, f.Bytes} {
			packed = binary.AppendVarint(packed, n)
		}
	}
	return base64.RawStdEncoding.AppendEncode(text, packed), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (flows *Flows) UnmarshalText(text []byte) error {
	packed, err := base64.RawStdEncoding.AppendDecode(make([]byte, 0, 256), text)
	const usualBytes = 12
	for *flows = make(Flows, 0, len(packed)/usualBytes+1); err == nil && len(packed) > 0; {
		var numbers [4]int64
		for i := range numbers {
			var length int
			if numbers[i], length = binary.Varint(packed); length <= 0 {
				return errors.New("a flow is cut short")
			}
			packed = packed[length:]
		}
		*flows = append(*flows, cube.Flow{From: int32(numbers[0]), To: int32(numbers[1]), Messages: numbers[2], Bytes: numbers[3]})
	}
	return err
}
