// AArch64.

include "Rules.td"

def HasLSE : Feature<"lse">;
def HasLSE128 : Feature<"lse128">;
def HasLSFE : Feature<"lsfe">;
def HasFP : Feature<"fp-armv8">;
def HasOutlineAtomics : Feature<"outline-atomics">;

defvar Instruction = Cost<12, 16, 1>;
defvar Loop = Cost<30, 30, 7>;
defvar Sized = UpTo64 # Bits128;
defvar Outline = "it calls an outline atomic, which picks LSE at run time";

defm Retry : CasLoop<Sized, Cas, Loop>;
defm TooWide : Library<[Huge], NoSuchSize>;

// At -O0 a spill between the load and the store would clear the reservation.
let AddedComplexity = 10, Predicates = [Not<HasLSE>, Not<Unoptimized>] in
def Exclusive : Backend<AnyOp, Sized, LoadLinked, Cost<24, 24, 4>,
                        "without LSE there are only exclusive loads and stores">;

let AddedComplexity = 20 in {
  defvar Call = "the arithmetic is a call, which would clear a reservation";
  def Quad : Backend<FloatOps, [F128], Cas, Loop, Call>;
  let Predicates = [Not<HasFP>] in
  def SoftFloat : Backend<FloatOps, UpTo64 # [Vec128], Cas, Loop, Call>;

  let Predicates = [HasOutlineAtomics, Not<HasLSE>] in
  def Outlined : Backend<[Xchg, Add, Sub] # Bitwise, UpTo64, Libcall,
                         Cost<18, 22, 3>,
                         Outline>;

  let Predicates = [HasLSE] in
  def LSE : Backend<[Xchg, Add, Sub] # Bitwise # MinMax, UpTo64, Native,
                    Instruction, "LSE has an instruction for it">;

  let Predicates = [HasLSE128] in
  def LSE128 : Backend<[Xchg, And, Or], Bits128, Native, Instruction,
                       "LSE128 has an instruction for it">;
}

let Predicates = [HasLSFE] in {
  let AddedComplexity = 30 in
  def LSFE : Backend<[FAdd] # FloatMinMax, Sized, Native, Instruction,
                     "LSFE has an instruction for it">;
  def LSFEType : Fault<FloatOps, [F128, V2F16, V2BF16, Vec16, Vec32, Vec64,
                                  Vec128], [Native],
                       "crashes on it, since LSFE has only scalars of up to 64 "
                       "bits">;
  def Subtract : AddNegation<[FSub]>;
}

let AddedComplexity = 90, Predicates = [Misaligned] in
defm Unaligned : Library<AnyType, "the address may not be aligned">;

let Predicates = [HasFP] in
def QuadCrash : QuadExtremum;
let Predicates = [Not<HasFP>] in
def QuadCall : SoftQuadExtremum;

defm Unchanged : Skipping<Scalars, Cost<1, 5, 3>, Loop>;
def Wait : Waiting;

include "accesses/AArch64.td"
include "hints/AArch64.td"
