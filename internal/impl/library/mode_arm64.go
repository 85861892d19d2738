package library

// FPCR holds no flags. Bit 24 is flush-to-zero.
const controlBits, flushBits = 0xffffffff, 1 << 24
