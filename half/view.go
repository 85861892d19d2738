package half

import "unsafe"

// AsFloat16s views encodings as Float16s, without copying. The result shares
// the memory, length and capacity of s.
func AsFloat16s[E ~uint16](s []E) []Float16 { return view[Float16](s) }

// AsBFloat16s views encodings as BFloat16s, without copying. The result shares
// the memory, length and capacity of s.
func AsBFloat16s[E ~uint16](s []E) []BFloat16 { return view[BFloat16](s) }

// AsBits views numbers as their encodings, without copying. E is uint16, or
// another package's half type. The result shares the memory, length and
// capacity of s.
func AsBits[E ~uint16, H Float16 | BFloat16](s []H) []E { return view[E](s) }

func view[To, From ~uint16 | Float16 | BFloat16](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), cap(s))[:len(s)]
}
