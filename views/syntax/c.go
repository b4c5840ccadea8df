package syntax

import (
	"sync"

	"github.com/alecthomas/chroma/v2"
)

const (
	cKeywords = `alignas alignof asm auto break case const constexpr continue default do else enum extern false for goto
		if inline nullptr register restrict return sizeof static static_assert struct switch thread_local true typedef
		typeof union volatile while NULL _Alignas _Atomic _Generic _Noreturn _Pragma _Static_assert _Thread_local
		__attribute__ __restrict __restrict__`
	cTypes = `bool char double float int long short signed unsigned void _Bool _Complex size_t ssize_t ptrdiff_t intptr_t
		uintptr_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t wchar_t FILE
		MPI_Aint MPI_Comm MPI_Datatype MPI_File MPI_Group MPI_Info MPI_Offset MPI_Op MPI_Request MPI_Status MPI_Win`
	cppKeywords = cKeywords + ` and catch class co_await co_return co_yield concept const_cast consteval constinit decltype
		delete dynamic_cast explicit export final friend mutable namespace new noexcept not operator or override private
		protected public reinterpret_cast requires static_cast template this throw try typeid typename using virtual xor
		__constant__ __device__ __forceinline__ __global__ __host__ __launch_bounds__ __managed__ __shared__
		blockDim blockIdx gridDim threadIdx warpSize __kernel __global __local`
	cppTypes = cTypes + ` char8_t char16_t char32_t dim3 float2 float3 float4 double2 double3 double4 int2 int3 int4`
)

var (
	cLexer   = sync.OnceValue(func() chroma.Lexer { return newCLexer(cKeywords, cTypes) })
	cppLexer = sync.OnceValue(func() chroma.Lexer { return newCLexer(cppKeywords, cppTypes) })
)

const (
	cStringPattern = `"(?>[^"\\\n]+|\\[\s\S])*"?`
	// A directive runs over continued lines and stops before a comment.
	preprocessorPattern = `^[ \t]*#(?>[^\n\\/"]+|\\[\s\S]|` + cStringPattern + `|/(?![/*]))*`
)

func newCLexer(keywords, types string) chroma.Lexer {
	return newLexer(
		rule(preprocessorPattern, chroma.CommentPreproc),
		rule(`(?:u8|[uUL])?(?:R"([^\s()\\]{0,16})\([\s\S]*?(?:\)\1"|\z)|`+cStringPattern+`|'(?>[^'\\\n]+|\\.)*'?)`, chroma.String),
		wordRule(vocabulary{reserved: reserve(keywords, types), isFunction: precedesParenthesis}),
		numberRule(`\.?[0-9](?>[eEpP][+-][0-9]|'\w|[\w.]){0,200}`),
		rule(plainPattern, chroma.Text),
		rule(`//(?>[^\n\\]+|\\[\s\S])*|/\*[\s\S]*?(?:\*/|\z)`, chroma.Comment),
	)
}
