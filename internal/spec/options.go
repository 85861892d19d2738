package spec

import (
	"slices"
	"strings"
)

// options is a set of build options, each in the spelling that normalOptions gives it.
type options []string

// implied lists what an option turns on, unless another says otherwise.
var implied = map[string]options{
	"use_fast_math":                {"ftz=true", "prec-div=false", "prec-sqrt=false"},
	"cl-fast-relaxed-math":         {"cl-denorms-are-zero"},
	"cl-unsafe-math-optimizations": {"cl-denorms-are-zero"},
}

// valued lists the options of NVIDIA's compilers whose value may be the next word.
var valued = []string{"ftz", "prec-div", "prec-sqrt", "arch"}

// normalOptions drops the dashes, which compilers take singly or doubled, and joins each
// option to its value. Of two values for one option, the last counts.
func normalOptions(words []string) (all options) {
	for i := 0; i < len(words); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if name == "gpu-architecture" {
			name = "arch"
		}
		if !hasValue && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			switch {
			case slices.Contains(valued, name):
				i++
				value, hasValue = words[i], true
			case name == "D":
				i++
				name, value, hasValue = strings.Cut("D"+words[i], "=")
			}
		}
		all = slices.DeleteFunc(all, func(o string) bool { return optionName(o) == name })
		if hasValue {
			name += "=" + strings.Replace(value, "compute_", "sm_", 1)
		}
		all = append(all, name)
	}
	return all
}

func optionName(option string) string {
	name, _, _ := strings.Cut(option, "=")
	return name
}

func (given options) withImplied() options {
	all := slices.Clone(given)
	for _, option := range given {
		for _, more := range implied[option] {
			if !slices.ContainsFunc(all, func(o string) bool { return optionName(o) == optionName(more) }) {
				all = append(all, more)
			}
		}
	}
	return all
}

func (given options) include(needed options) bool {
	return !slices.ContainsFunc(needed, func(o string) bool { return !slices.Contains(given, o) })
}
