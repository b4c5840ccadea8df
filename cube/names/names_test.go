package names

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var shortened = []struct{ name, want string }{
	// Signatures.
	{"int main(int, char**)", "main"},
	{"char *label(int)", "label"},
	{"static const unsigned long int& Grid::size() const &", "Grid::size"},
	{"virtual std::vector<sim::Cell> sim::Grid::halo(int) const noexcept", "sim::Grid::halo"},
	{"sim::Grid::~Grid()", "sim::Grid::~Grid"},
	{"void (*handler(int))(int)", "handler"},
	{"void visit(double (Grid::*)(int), int)", "visit"},
	{"decltype ((a)+(b)) sim::add<int>(int, int)", "sim::add<int>"},
	{"auto Grid::at(int) -> double", "Grid::at"},
	{"Grid::name[abi:cxx11](int) const", "Grid::name"},
	{"Grid::fill(int) [clone .isra.0] [clone .cold]", "Grid::fill"},
	{"void Field<T, N>::fill(T) [with T = std::pair<int, int>; int N = 3]", "Field<T, N>::fill"},
	{"non-virtual thunk to Grid::fill(int)", "Grid::fill"},

	// Templates and namespaces.
	{"void stencil<128>", "stencil<128>"},
	{"double dot<double>(double const*, double const*)", "dot<double>"},
	{"std::vector<Cell, std::allocator<Cell> >::resize", "std::vector<…>::resize"},
	{"std::__cxx11::list<int>::clear()", "std::list<int>::clear"},
	{"std::enable_if<(N)<(3), void>::type unroll<2>()", "unroll<2>"},
	{"std::enable_if<(N > 3), void>::type unroll<4>()", "unroll<4>"},
	{"void sort<&Cell::operator<, int>(int)", "sort<…>"},
	{"ocean::numerics::detail::Multigrid::smoothCoarse(int)", "detail::Multigrid::smoothCoarse"},
	{"ocean::PreconditionedConjugateGradient::applyPreconditioner()", "PreconditionedConjugateGradient::applyPreconditioner"},
	{"void Grid::apply<Wrap<void ", "Grid::apply<…>"},

	// Operators.
	{"bool operator<(Cell const&, Cell const&)", "operator<"},
	{"bool operator< <int>(Box<int>, Box<int>)", "operator< <int>"},
	{"std::ostream& sim::operator<<(std::ostream&, Cell const&)", "sim::operator<<"},
	{"Kernel::operator()(int) const", "Kernel::operator()"},
	{"void Kernel::operator()<float>(float)", "Kernel::operator()<float>"},
	{"Kernel::operator()", "Kernel::operator()"},
	{"Ptr<Cell>::operator->() const", "Ptr<Cell>::operator->"},
	{"Grid::operator[](int)", "Grid::operator[]"},
	{"Cell::operator double() const", "Cell::operator double"},
	{"Cell::operator std::vector<int, std::allocator<int> >() const", "Cell::operator std::vector<…>"},
	{"void* operator new[](unsigned long)", "operator new[]"},
	{"Grid::operator_count()", "Grid::operator_count"},

	// Lambdas and anonymous namespaces.
	{"Grid::sweep(int) const::{lambda(int)#2}::operator()(int) const", "Grid::sweep::{lambda#2}"},
	{"Grid::sweep(int)::<lambda(auto:1)> mutable [with auto:1 = int]", "Grid::sweep::{lambda}"},
	{"main::'lambda0'(int)::operator()(int) const", "main::{lambda}"},
	{"ocean::Preconditioner::applyToAllLevels()::{lambda()#1}::operator()() const", "Preconditioner::applyToAllLevels::{lambda#1}"},
	{"void each<main::{lambda(int)#1}>(main::{lambda(int)#1})", "each<…>"},
	{"(anonymous namespace)::pack(int)", "(anonymous)::pack"},
	{"void {anonymous}::pack(int)", "(anonymous)::pack"},

	// Mangled C++.
	{"_ZN3sim4Grid4fillEid", "sim::Grid::fill"},
	{"__ZN3sim4Grid4fillEid", "sim::Grid::fill"},
	{"_Z3dotIdET_PKS0_S2_", "dot<double>"},
	{"_ZN4Grid4fillEi.isra.0", "Grid::fill"},
	{"_ZZ4mainENKUliE_clEi", "main::{lambda#1}"},
	{"_ZN12_GLOBAL__N_14packEi", "(anonymous)::pack"},

	// Fortran.
	{"__ocean_grid_MOD_halo_swap", "ocean_grid::halo_swap"},
	{"__ocean_MOD_step._omp_fn.0", "ocean::step._omp_fn.0"},
	{"ocean_mp_step_", "ocean::step"},
	{"ocean_mp_step_IP_inner_", "ocean::step::inner"},
	{"_QMoceanPstep", "ocean::step"},
	{"_QMoceanFstepPinner", "ocean::step::inner"},
	{"_QPstep", "step"},
	{"step$ocean_", "ocean::step"},
	{"halo_swap_", "halo_swap"},
	{"MAIN__", "MAIN"},
	{"_QQmain", "MAIN"},

	// TAU.
	{"int main(int, char **) C [{f.c} {1,1}-{9,1}]", "main"},
	{"OCEAN::STEP [{ocean.f90} {3,1}-{71,19}]  ", "OCEAN::STEP"},
	{"Loop: OCEAN::STEP [{/src/ocean.f90} {12,5}-{20,10}]", "Loop: OCEAN::STEP @ocean.f90:12"},
	{"[SAMPLE] step_ [{ocean.f90} {33}]", "[SAMPLE] step @ocean.f90:33"},
	{"MPI_Bcast()  ", "MPI_Bcast"},
}

var untouched = []string{
	"", " ", "_", "__", "::", "()", "main", "MPI_Send", "MPI_Send_", "__libc_start_main", "gmp_mp_add", "_Zebra", "_Queue",
	"_QuickPath", "!$omp parallel @file.c:12", "iteration=3", "/opt/bin/heat -n 4", "heat.exe", "MEASUREMENT OFF",
	"solve phase (inner)", "wait() (about 5 s)", "setup for Grid::init", "init Grid::cells", "a<b", "x < y", "phase: solve",
	"read the input(s)", "operator new", "end of step_", "Größe prüfen",
}

func TestShort(t *testing.T) {
	for _, test := range shortened {
		if got := Short(test.name); got != test.want {
			t.Errorf("Short(%q) = %q, want %q", test.name, got, test.want)
		}
	}
	for _, name := range untouched {
		if got := Short(name); got != name {
			t.Errorf("Short(%q) = %q, want it unchanged", name, got)
		}
	}
}

func TestReadable(t *testing.T) {
	for _, test := range []struct{ name, want string }{
		{"_ZN3sim4Grid4fillEid", "sim::Grid::fill(int, double)"},
		{"_Z3dotIdET_PKS0_S2_", "double dot<double>(double const*, double const*)"},
		{"__ocean_MOD_step", "ocean::step"},
		{"static int Grid::size() const", "static int Grid::size() const"},
		{"STEP [{ocean.f90} {3,1}-{71,19}]", "STEP [{ocean.f90} {3,1}-{71,19}]"},
		{"_Zebra", "_Zebra"},
	} {
		if got := Readable(test.name); got != test.want {
			t.Errorf("Readable(%q) = %q, want %q", test.name, got, test.want)
		}
	}
}

// Quadratic work on a megabyte would run into the test's timeout.
func TestHugeNamesAreBounded(t *testing.T) {
	for _, piece := range []string{"a", "é", "<", "a::", "a<", "(", "const ", "operator<", "_IP_", "_Z1fI", "{lambda()#1}::"} {
		checkShort(t, "f"+strings.Repeat(piece, 1<<20/len(piece))+"()")
	}
}

func TestExponentialSymbolIsBounded(t *testing.T) {
	// Each parameter is a pair of the one before it.
	var symbol strings.Builder
	symbol.WriteString("_Z1f1PIiiE")
	for _, previous := range "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		symbol.WriteString("S_IS" + string(previous) + "_S" + string(previous) + "_E")
	}
	if got := Readable(symbol.String()); !strings.HasPrefix(got, "f(P<int, int>, ") || len(got) > 1<<maxDemangledLog2 {
		t.Errorf("Readable gave %d bytes that start with %.40q", len(got), got)
	}
}

func checkShort(t *testing.T, name string) {
	t.Helper()
	got := Short(name)
	if (got == "") != (name == "") || len(got) > maxShortBytes {
		t.Errorf("Short(%.80q) = %q", name, got)
	}
	// A symbol's lengths count bytes, so a broken one can split a character.
	if utf8.ValidString(name) && !strings.Contains(name, "_Z") && !utf8.ValidString(got) {
		t.Errorf("Short(%.80q) = %q, which is not UTF-8", name, got)
	}
}

func FuzzNames(f *testing.F) {
	for _, test := range shortened {
		f.Add(test.name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		checkShort(t, name)
		if got := Readable(name); (got == "") != (name == "") {
			t.Errorf("Readable(%q) = %q", name, got)
		}
	})
}

func BenchmarkShort(b *testing.B) {
	for kind, name := range map[string]string{
		"plain":     "MPI_Allreduce",
		"fortran":   "__ocean_grid_MOD_halo_swap",
		"signature": "virtual std::vector<sim::Cell> sim::Grid::halo(int) const",
		"mangled":   "_ZN3sim4Grid4fillEid",
	} {
		b.Run(kind, func(b *testing.B) {
			for b.Loop() {
				Short(name)
			}
		})
	}
}
