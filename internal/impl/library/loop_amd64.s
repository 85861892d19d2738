#include "textflag.h"

#ifdef GOOS_windows
#define ARG0 CX
#define ARG1 DX
#define ARG2 R8
#define ARG3 R9
#else
#define ARG0 DI
#define ARG1 SI
#define ARG2 DX
#define ARG3 CX
#endif

GLOBL ·loopAddress(SB), NOPTR|RODATA, $8
DATA ·loopAddress(SB)/8, $loop<>(SB)

TEXT loop<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ   BX
	PUSHQ   R12
	PUSHQ   R13
	ADJSP   $48 // 32 bytes that Windows lets a function use, and two modes
	MOVQ    ARG0, R12
	MOVQ    ARG1, BX
	MOVQ    ARG2, R13
	STMXCSR 32(SP)
	MOVQ    ARG3, 40(SP)
	LDMXCSR 40(SP)

next:
	MOVQ 0(BX), X0
	MOVQ 8(BX), X1
	MOVQ 16(BX), X2
	MOVQ 24(BX), ARG0
	MOVQ 32(BX), ARG1
	MOVQ 40(BX), ARG2
	CALL R12
	MOVQ X0, 48(BX)
	MOVQ AX, 56(BX)
	ADDQ $80, BX
	DECQ R13
	JNZ  next

	LDMXCSR 32(SP)
	ADJSP   $-48
	POPQ    R13
	POPQ    R12
	POPQ    BX
	RET

TEXT ·floatMode(SB), NOSPLIT, $0-8
	MOVQ    $0, ret+0(FP)
	LEAQ    ret+0(FP), AX
	STMXCSR (AX)
	RET

TEXT ·setFloatMode(SB), NOSPLIT, $0-8
	LEAQ    mode+0(FP), AX
	LDMXCSR (AX)
	RET
