package library

// The bits of MXCSR that are not flags, and among them flush-to-zero and denormals-are-zero.
const controlBits, flushBits = 0xffc0, 0x8040
