#include "textflag.h"

// func returnAddresses(skip int) (inner, outer uintptr)
// A frame pointer leads to the caller's frame pointer, which the return address follows.
TEXT ·returnAddresses(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ skip+0(FP), CX
	MOVQ BP, AX

up:
	TESTQ CX, CX
	JZ    found
	MOVQ  (AX), AX
	DECQ  CX
	JMP   up

found:
	MOVQ  8(AX), DX
	MOVQ  DX, inner+8(FP)
	MOVQ  (AX), AX
	TESTQ AX, AX
	JZ    done
	MOVQ  8(AX), AX

done:
	MOVQ AX, outer+16(FP)
	RET
