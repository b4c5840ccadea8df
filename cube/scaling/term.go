// Package scaling fits formulas to runs of several sizes, and predicts others.
//
// A formula is a constant plus terms of the form c · x^i · log2(x)^j, as in Extra-P. Every candidate is fitted by least
// squares on relative errors, and the one that the data makes likeliest wins.
package scaling

import (
	"fmt"
	"math"
	"strings"
)

// A Growth is x^(Above/Below) · log2(x)^Logs. Its zero value is 1.
type Growth struct {
	Above, Below, Logs int

	// rarity is twice the logarithm of how much less often programs grow so than by the commonest laws. Five noisy points
	// cannot tell p from p^(2/3) · log2(p), so the plain one must win unless the data objects.
	rarity float64
}

var growths = func() (all []Growth) {
	const plain, usual, rare = 0, 2, 4
	add := func(rarity float64, logs int, exponents ...[2]int) {
		for _, e := range exponents {
			all = append(all, Growth{e[0], e[1], logs, rarity})
		}
	}
	thirds := [][2]int{{1, 4}, {1, 3}, {2, 3}, {3, 4}, {4, 3}, {5, 3}, {5, 2}}
	add(plain, 0, [2]int{1, 2}, [2]int{1, 1}, [2]int{2, 1}, [2]int{3, 1}, [2]int{-1, 1})
	add(plain, 1, [2]int{0, 1}, [2]int{1, 1})
	add(usual, 0, [2]int{3, 2}, [2]int{-1, 2}, [2]int{-1, 3}, [2]int{-2, 3})
	add(usual, 1, [2]int{2, 1})
	add(usual, 2, [2]int{0, 1})
	add(rare, 0, thirds...)
	add(rare, 1, [2]int{1, 2}, [2]int{3, 2}, [2]int{3, 1}, [2]int{-1, 1})
	add(rare, 2, [2]int{1, 1}, [2]int{2, 1})
	return all
}()

func (g Growth) at(x float64) float64 {
	if g.Below == 0 {
		return 1
	}
	return math.Pow(x, float64(g.Above)/float64(g.Below)) * math.Pow(math.Log2(x), float64(g.Logs))
}

func (g Growth) factors(name string) (factors []string) {
	switch {
	case g.Above == 0:
	case g.Above == 1 && g.Below == 1:
		factors = append(factors, name)
	case g.Below == 1:
		factors = append(factors, fmt.Sprintf("%s^%d", name, g.Above))
	default:
		factors = append(factors, fmt.Sprintf("%s^(%d/%d)", name, g.Above, g.Below))
	}
	switch g.Logs {
	case 1:
		factors = append(factors, "log2("+name+")")
	case 2:
		factors = append(factors, "log2("+name+")^2")
	}
	return factors
}

// A Point has the value of each parameter. With one parameter, the second is unused.
type Point [2]float64

// A Term has a growth in each parameter. Its zero value is 1.
type Term [2]Growth

func (t Term) at(p Point) float64 { return t[0].at(p[0]) * t[1].at(p[1]) }

func (t Term) grows() bool {
	return t[0].Above > 0 || t[1].Above > 0 || t[0].Above == 0 && t[0].Logs > 0 || t[1].Above == 0 && t[1].Logs > 0
}

// Text writes the term with the names of the parameters.
func (t Term) Text(parameters []string) string {
	var factors []string
	for i, name := range parameters {
		factors = append(factors, t[i].factors(name)...)
	}
	return strings.Join(factors, " * ")
}
