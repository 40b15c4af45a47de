// AMDGPU.

include "Rules.td"

def IsGFX8 : Feature<"gfx8-insts">;
def IsGFX90A : Feature<"gfx90a-insts">;
def IsGFX10_3 : Feature<"gfx10-3-insts">;
def IsGFX12 : Feature<"gfx12-insts">;
def IsGFX1250 : Feature<"gfx1250-insts">;
def HasFineGrainedAtomics
    : Feature<"agent-scope-fine-grained-remote-memory-atomics">;
def EmulatesSystemAtomics : Feature<"emulated-system-scope-atomics">;
def HasAddressableScratch : Feature<"globally-addressable-scratch">;
def AddKeepsDenormals : Feature<"memory-atomic-fadd-f32-denormal-support">;

defvar Memory = [Generic, Global, Buffer, Private];
defvar Instruction = Cost<40, 400, 1>;
defvar Loop = Cost<1600, 1600, 12>;

// PCIe carries only add, swap and compare-and-swap. These say when another
// instruction cannot meet that limit.
def WithinDevice : AnyOf<[EmulatesSystemAtomics, NoFineGrainedMemory,
                          AllOf<[HasFineGrainedAtomics, Not<SystemScope>]>]>;
def IntegerWorks : AnyOf<[WithinDevice, NoRemoteMemory]>;
def FloatWorks
    : AnyOf<[WithinDevice, AllOf<[HasFineGrainedAtomics, NoRemoteMemory]>]>;

// The backend infers address spaces and merges a wavefront's atomics before it
// builds a loop, so every loop that it would build is left to it.
let Defer = true in {
  defm Retry : CasLoop<Words, Cas, Loop>;
  defm MaskedRetry : CasLoop<Subword, MaskedCas, Cost<1610, 1610, 20>>;
}

// An instruction of `spaces` that the processor has where `has` holds, and
// that works on the memory where `works` does.
multiclass MemoryOp<list<Op> ops, list<Ty> types, list<Space> spaces,
                    list<Predicate> has, Predicate works = FloatWorks> {
  let Spaces = spaces in {
    let AddedComplexity = 10, Predicates = has, Defer = true in
    def Unsafe : Backend<ops, types, Cas, Loop,
        "the instruction may fail on fine-grained or remote memory">;
    let AddedComplexity = 20, Predicates = has # [works] in
    def NAME : Backend<ops, types, Native, Instruction,
        "the instruction works on this memory at this scope">;
  }
}

multiclass FloatAdd<list<Space> spaces, list<Predicate> has> {
  defm NAME : MemoryOp<[FAdd], [F32], spaces, has>;
  let AddedComplexity = 30, Spaces = spaces, Defer = true,
      Predicates = has # [Not<AddKeepsDenormals>, Not<IgnoreDenormalMode>,
                          Not<FlushesDenormals>] in
  def Flushes : Backend<[FAdd], [F32], Cas, Loop,
                        "the instruction flushes denormals">;
}

class LDSOp<list<Op> ops, list<Ty> types, list<Predicate> has = []>
    : Backend<ops, types, Native, Cost<4, 64, 1>,
              "LDS has an instruction for it"> {
  let Spaces = [Shared];
  let Predicates = has;
  let AddedComplexity = 20;
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

defvar Arithmetic = [Sub] # Bitwise # MinMax # Wrapping;

let AddedComplexity = 20, Spaces = Memory in
def PCIe : Backend<[Xchg, Add], Words, Native, Instruction,
                   "add and swap work on any memory">;

let AddedComplexity = 25, Spaces = Memory, Predicates = [ZeroOperand] in
def AddZero : Backend<[Sub, Or, Xor], [I32, I64], Native, Instruction,
                      "it changes nothing, so a load or an add of 0 does">;

defm Integer : MemoryOp<Arithmetic, [I32, I64], Memory, [], IntegerWorks>;
defm SubCond : MemoryOp<[USubCond], [I32], Memory, [IsGFX12], IntegerWorks>;
defm SubSat : MemoryOp<[USubSat], [I32], Memory, [IsGFX10_3], IntegerWorks>;

def LDSInteger : LDSOp<[Xchg, Add] # Arithmetic, Words>;
def LDSSubCond : LDSOp<[USubCond], [I32], [IsGFX12]>;
def LDSSubSat : LDSOp<[USubSat], [I32], [IsGFX10_3]>;

let AddedComplexity = 20 in
def Widened : WidenBitwise;

defvar CannotSelect = "crashes on it in this address space";
let Spaces = [Generic, Private] in
def FlatSubSat : Fault<[USubSat], [I32], [Native], CannotSelect>;
let Spaces = [Shared], Predicates = [Not<IsGFX12>] in
def OldLDSSubSat : Fault<[USubSat], [I32], [Native], CannotSelect>;

let Spaces = [Buffer] in {
  def BufferWrap : Fault<Wrapping, [I32, I64], [Native], CannotSelect>;
  def BufferDouble : Fault<[Xchg], [F64], [Native], CannotSelect>;
  let Predicates = [PointerValue] in
  def BufferPointer : Fault<[Xchg], [I32, I64], [Native], CannotSelect>;
  def BufferBits : Rewrite<[Xchg], [I32, I64, F64], AsInteger, Cost<0, 0, 0>,
                           "it swaps the value's bits">;
}

//===----------------------------------------------------------------------===//
// Floating point
//===----------------------------------------------------------------------===//

defvar Flat = [Generic, Private];

def HasAddF32 : AnyOf<[Feature<"atomic-fadd-rtn-insts">,
                       AllOf<[Feature<"atomic-fadd-no-rtn-insts">,
                              Not<ResultUsed>]>]>;
def HasAddV2F16
    : AnyOf<[Feature<"atomic-buffer-global-pk-add-f16-insts">,
             AllOf<[Feature<"atomic-buffer-global-pk-add-f16-no-rtn-insts">,
                    Not<ResultUsed>]>]>;

// Where there is no flat instruction, the backend branches on the address space.
defm AddF32 : FloatAdd<Memory, [HasAddF32]>;
defm AddF64 : MemoryOp<[FAdd], [F64], Memory,
                       [Feature<"flat-buffer-global-fadd-f64-inst">]>;
defm AddV2F16 : MemoryOp<[FAdd], [V2F16], [Global, Buffer], [HasAddV2F16]>;
defm AddV2BF16 : MemoryOp<[FAdd], [V2BF16], [Global],
                          [Feature<"atomic-global-pk-add-bf16-inst">]>;
defm BufferAddV2BF16 : MemoryOp<[FAdd], [V2BF16], [Buffer],
                                [Feature<"atomic-buffer-pk-add-bf16-inst">]>;
defm FlatAddPacked : MemoryOp<[FAdd], [V2F16, V2BF16], Flat,
                              [Feature<"atomic-flat-pk-add-16-insts">]>;

foreach ty = [F32, F64] in {
  defvar suffix = !tolower(!cast<string>(ty));
  defm MinMax#ty : MemoryOp<[FMax, FMin], [ty], [Global, Buffer],
                            [Feature<"atomic-fmin-fmax-global-" # suffix>]>;
  defm FlatMinMax#ty : MemoryOp<[FMax, FMin], [ty], Flat,
                                [Feature<"atomic-fmin-fmax-flat-" # suffix>]>;
}

let Spaces = [Global], Predicates = [Feature<"sea-islands">] in
def OldMinMaxF64 : Fault<[FMax, FMin], [F64], [Native], CannotSelect>;

def LDSAddF32 : LDSOp<[FAdd], [F32], [IsGFX8]>;
def LDSAddF64 : LDSOp<[FAdd], [F64], [AnyOf<[IsGFX90A, IsGFX1250]>]>;
def LDSAddPacked : LDSOp<[FAdd], [V2F16, V2BF16],
                         [Feature<"atomic-ds-pk-add-16-insts">]>;
def LDSMinMax : LDSOp<[FMax, FMin], [F32, F64]>;

//===----------------------------------------------------------------------===//
// Private memory, and what atomcc does better
//===----------------------------------------------------------------------===//

defvar LoadAndStore = Cost<8, 100, 3>;
let Spaces = [Private] in {
  let Predicates = [Not<HasAddressableScratch>] in {
    def Scratch : PlainAccess<LoadAndStore>;
    let AddedComplexity = 5 in
    def AnyScratch : Rewrite<AnyOp, AnyType, Plain, LoadAndStore, Unshared>;
  }
  def WideScratch : Fault<AnyOp, Bits128 # [Huge], [Plain], "refuses its size">;
  let Predicates = [Misaligned] in
  def UnalignedScratch : Fault<AnyOp, UpTo64, [Plain], "refuses its alignment">;
  def ScratchLoop : Fault<AnyOp, UpTo64, [Cas, MaskedCas, Widen], CannotSelect>;
}

def Subtract : AddNegation<[Sub, FSub]>;
def Ordered : FloatAsInteger<Cost<20, 20, 30>>;
def OrderedNumbers : NumberAsInteger<Cost<4, 4, 8>>;
defm Packed : Packing<[Generic, Global, Shared]>;

let Spaces = [Generic, Global, Buffer] in
defm Unchanged : Skipping<[I32, I64, F32, F64], Cost<20, 200, 6>, Loop>;

def Wait : Waiting;

include "accesses/Amdgpu.td"
include "hints/Amdgpu.td"
