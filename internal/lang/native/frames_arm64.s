#include "textflag.h"

// func returnAddresses(skip int) (inner, outer uintptr)
// A frame pointer leads to the caller's frame pointer, which the return address follows.
TEXT ·returnAddresses(SB), NOSPLIT|NOFRAME, $0-24
	MOVD skip+0(FP), R1
	MOVD R29, R0

up:
	CBZ  R1, found
	MOVD (R0), R0
	SUB  $1, R1
	B    up

found:
	MOVD 8(R0), R2
	MOVD R2, inner+8(FP)
	MOVD (R0), R0
	CBZ  R0, done
	MOVD 8(R0), R0

done:
	MOVD R0, outer+16(FP)
	RET
