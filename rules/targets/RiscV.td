// RISC-V.

include "Rules.td"

def Is64Bit : Feature<"64bit">;
def HasA : Feature<"a">;
def HasZaamo : Feature<"zaamo">;
def HasZalrsc : Feature<"zalrsc">;
def HasZabha : Feature<"zabha">;
def HasZacas : Feature<"zacas">;

defvar Instruction = Cost<12, 16, 1>;
defvar Loop = Cost<34, 34, 9>;
defvar Simple = [Xchg, Add, Sub] # Bitwise # MinMax;
defvar NoLockFree = "LLVM has no lock-free atomic of this size here";
defvar NoA = "the processor lacks the A extension";

defm Retry : CasLoop<Words, Cas, Loop>;
defm MaskedRetry : CasLoop<Subword, MaskedCas, Cost<40, 40, 18>>;

let AddedComplexity = 1, Predicates = [HasZabha, HasZacas] in
defm SubwordRetry : CasLoop<Subword, Cas, Loop>;

let AddedComplexity = 10 in {
  defvar Reserved = "no atomic memory operation does it";
  def Reserve : Backend<Simple # [Nand], Words, LoadLinked, Cost<24, 24, 4>,
                        Reserved>;
  def MaskedReserve : Backend<Simple # [Nand], Subword, MaskedLoadLinked,
                              Cost<30, 30, 14>, Reserved>;
}

let AddedComplexity = 20 in {
  def Widened : WidenBitwise;

  let Predicates = [HasZaamo] in
  def AMO : Backend<Simple, Words, Native, Instruction,
                    "an atomic memory operation does it">;

  defvar Swap = "Zacas compares and swaps with no reservation";
  let Predicates = [HasZacas] in
  def Zacas : Backend<[Nand], Words, Cas, Loop, Swap>;
  let Predicates = [HasZacas, HasZabha] in
  def SubwordZacas : Backend<[Nand], Subword, Cas, Loop, Swap>;
}

let AddedComplexity = 30, Predicates = [HasZabha] in
def Zabha : Backend<Simple, Subword, Native, Instruction,
                    "Zabha has an instruction for it">;

let Predicates = [Not<HasA>] in
def HalvesOfA : Fault<AnyOp, UpTo64, [Native],
                      "crashes on it when Zaamo and Zalrsc come without A">;

// Zacas has a 128-bit compare-and-swap, but LLVM 22 loads and stores such a
// value under libatomic's lock, which that instruction would not take.
let AddedComplexity = 80 in {
  defm TooWide : Library<Bits128 # [Huge], NoLockFree>;
  let Predicates = [Not<Is64Bit>] in
  defm TooWide32 : Library<Bits64, NoLockFree>;
}

let AddedComplexity = 85, Predicates = [Not<HasZalrsc>] in
defm NoAtomics : Library<AnyType, NoA>;

let AddedComplexity = 90, Predicates = [Misaligned] in
defm Unaligned : Library<AnyType, "the address may not be aligned">;

def QuadCall : SoftQuadExtremum;
def Endless : BFloatNaN;

defm Unchanged : Skipping<[I32, I64, F32, F64], Cost<1, 5, 3>, Loop,
                          [HasZalrsc, Is64Bit]>;
def Wait : Waiting;

include "accesses/RiscV.td"
include "hints/RiscV.td"
