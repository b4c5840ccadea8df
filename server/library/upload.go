package library

// DefaultMaxUpload is the most bytes that one upload may have, unless the server is told otherwise.
const DefaultMaxUpload = 20_000_000_000
