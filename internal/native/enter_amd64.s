//go:build !noasm

#include "go_asm.h"
#include "textflag.h"

// The frame is const_stackScratch bytes, and const_maxVector more for alignment.
// Generated code may use every register but SP, BP and R14.
TEXT ·enter(SB), 0, $2112-48
	MOVQ  code+0(FP), AX
	MOVQ  addresses+8(FP), DI
	MOVQ  lo+16(FP), CX
	MOVQ  hi+24(FP), R8
	MOVQ  scratch+32(FP), SI
	TESTQ SI, SI
	JNZ   call
	MOVQ  SP, SI

call:
	ADDQ $(const_maxVector-1), SI
	ANDQ $-const_maxVector, SI
	CALL AX
	MOVQ CX, reached+40(FP)
	RET

TEXT ·cpuidFeatures(SB), NOSPLIT, $0-4
	MOVL $1, AX
	XORL CX, CX
	CPUID
	MOVL CX, ret+0(FP)
	RET
