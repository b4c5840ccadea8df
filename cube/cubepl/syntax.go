package cubepl

import "cubist/cube"

// An op is what a node does.
type op uint8

const (
	opLiteral  op = iota
	opVariable    // args: the index, if there is one
	opBuiltin     // the same, for a variable that describes the experiment
	opInput       // a metric or a coordinate of the value being computed
	opCall        // metric::call; args: the call path, and the system item if there is one
	opSizeof
	opDefined
	opProperty
	opFunction
	opText // a function of text
	opRandom
	opBlock // args: statements, then the result

	opAdd
	opSubtract
	opMultiply
	opDivide
	opPower
	opMin
	opMax

	// Conditions, whose value is 0 or 1.
	opTruth
	opEqual
	opUnequal
	opLess
	opGreater
	opAtMost
	opAtLeast
	opSameText
	opSameLetters
	opMatch
	opAnd
	opOr
	opXor
	opNot

	// Statements.
	opBody
	opAssign // args: the variable and its value
	opIf     // args: the condition, its body, and what happens otherwise
	opWhile
	opSet
)

// A node is a piece of a program.
type node struct {
	op   op
	at   int // byte offset in the source
	args []*node

	value    value  // of a literal; the arguments of opProperty and opSet are literals in args
	name     string // of a variable, metric or function
	slot     int    // in the program's variables or inputs
	function func(dst, src []float64)
	builtin  *builtin
	pattern  *pattern

	size, height int
	assigns      bool // evaluating it may change a variable
}

func (n *node) isCondition() bool { return n.op >= opTruth && n.op <= opNot }

// walk visits n and all below it, parents first.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, arg := range n.args {
		arg.walk(visit)
	}
}

// A flavour picks the inclusive or the exclusive value of a call path.
type flavour uint8

const (
	sameFlavour flavour = iota
	inclusiveFlavour
	exclusiveFlavour
)

// of returns the slot that has this flavour, and the call path of the given one.
func (f flavour) of(calls *cube.Calls, slot int32) int32 {
	if f == sameFlavour {
		return slot
	}
	call, _ := calls.CallOf(slot)
	return calls.Slot(call, f == inclusiveFlavour)
}

// A reach says how much of a metric a reference covers.
type reach uint8

const (
	here       reach = iota // the current call paths and locations
	everywhere              // all locations
	elsewhere               // a call path that the expression names
)

// An input is something that a program reads and that differs from one value to the next: a metric or a coordinate.
type input struct {
	metric     string
	flavour    flavour
	reach      reach
	coordinate coordinate
}

// A program is a parsed expression.
type program struct {
	source
	root      *node
	variables []string
	inputs    []input
	inputAt   []int           // where each input first occurs
	declared  map[string]bool // true for global(x), false for local(x)
	nested    []nested
}

// A nested program defines a ghost metric, or one part of the formula of another metric.
type nested struct {
	metric string
	typ    cube.MetricType // of a new metric
	part   func(*cube.Formula) *string
	text   string
}

// has reports whether some node has one of the ops.
func (p *program) has(ops ...op) (found bool) {
	p.root.walk(func(n *node) {
		for _, op := range ops {
			found = found || n.op == op
		}
	})
	return found
}
