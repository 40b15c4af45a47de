// x86-64. measure.c gives the cycles.

include "Rules.td"

def HasCX16 : Feature<"cx16">;

defvar Locked = Cost<19, 19, 1>;
defvar Loop = Cost<19, 19, 5>;

defm Retry : CasLoop<UpTo64, Cas, Loop>;
defm TooWide : Library<Bits128 # [Huge], NoSuchSize>;

let AddedComplexity = 10 in {
  let Predicates = [HasCX16] in
  defm Retry128 : CasLoop<Bits128, Cas, Cost<21, 22, 10>>;

  def Exchange : Backend<[Xchg], UpTo64, Native, Locked,
                         "xchg swaps in one instruction">;
  def ExchangeAdd : Backend<[Add, Sub], UpTo64, Native, Locked,
                            "lock xadd adds in one instruction">;

  // The backend also knows when the flags of a locked operation are enough.
  let Defer = true in
  def BitwiseResult : Backend<Bitwise, UpTo64, Cas, Loop,
      "a locked and, or or xor cannot return the old value">;
}

let AddedComplexity = 20, Predicates = [Not<ResultUsed>] in
def LockedBitwise : Backend<Bitwise, UpTo64, Native, Locked,
                            "the result is unused, so a lock prefix is enough">;

let AddedComplexity = 21, Predicates = [BitTest] in
def LockedBitTest : Backend<Bitwise, [I16, I32, I64], Native, Locked,
                            "lock bts, btr or btc returns the one bit read">;

let AddedComplexity = 23, Predicates = [FlagTest] in
def LockedFlags : Backend<Bitwise, UpTo64, Native, Locked,
                          "a locked instruction sets the flags that are read">;

let AddedComplexity = 24, Predicates = [SignOperand] in
def LockedSignFlip : Backend<[Xor], UpTo64, Native, Locked,
                             "flipping the sign bit is an add, which lock xadd does">;

let AddedComplexity = 22, Predicates = [ZeroOperand] in
def FencedLoad : Backend<[Or, Xor], UpTo64, Native, Locked,
                         "it changes nothing, so a fence and a load do">;

let AddedComplexity = 90, Predicates = [Misaligned] in
defm Unaligned : Library<AnyType, "the address may not be aligned">;

def QuadCrash : QuadExtremum;
def Endless : BFloatNaN;

defm Unchanged : Skipping<Scalars, Cost<1, 5, 3>, Loop>;
def Wait : Waiting;

include "accesses/X86.td"
include "hints/X86.td"
