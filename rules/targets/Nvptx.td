// NVPTX. The rules describe the SASS that ptxas makes, and not the PTX.

include "Rules.td"

class SM<int least> : Level<"sm_", least>;

// `sm` is the first processor that needs this version of PTX anyway.
class PTX<int least, int sm> : AnyOf<[Level<"ptx", least>, SM<sm>]>;

defvar Instruction = Cost<40, 400, 1>;
defvar Loop = Cost<1600, 1600, 7>;

defm Retry : CasLoop<Words # Bits128, Cas, Loop>;
defm MaskedRetry : CasLoop<Subword, MaskedCas, Cost<1610, 1610, 16>>;

class Atom<list<Op> ops, list<Ty> types, list<Predicate> has = []>
    : Backend<ops, types, Native, Instruction, "PTX has an atom for it"> {
  let Predicates = has;
  let AddedComplexity = 10;
}

def AtomAdd32 : Atom<[Xchg, Add, Sub], Bits32>;
def Atom32 : Atom<Bitwise # MinMax # Wrapping, [I32]>;
def AtomExchange64 : Atom<[Xchg], Bits64, [SM<32>]>;
def AtomExchange128 : Atom<[Xchg], Bits128>;

// ptxas makes a loop of some atoms. It is a little shorter than one in PTX, and
// on shared memory it spins in hardware, so the atom is still the best code.
class Looping<list<Op> ops, list<Ty> types, list<Space> spaces,
              list<Predicate> has, string reason>
    : Backend<ops, types, AssemblerCas, Cost<1500, 1500, 5>, reason> {
  let Spaces = spaces;
  let Predicates = has;
  let AddedComplexity = 20;
}

// An atom that only global memory has an instruction for.
multiclass GlobalAtom<list<Op> ops, list<Ty> types, list<Predicate> has = []> {
  let Spaces = [Global] in
  def NAME : Atom<ops, types, has>;
  def Shared : Looping<ops, types, [Shared], has,
      "shared memory has no instruction for it, so ptxas makes a loop of the "
      "atom (ATOMS.CAST.SPIN)">;
  def Cluster : Looping<ops, types, [ClusterShared], has,
      "on the block's own shared memory ptxas makes a loop of the atom "
      "(ATOMS.CAST.SPIN)">;
  let Spaces = [Generic],
      Reason = "the pointer's memory space is unknown: global memory gets one "
               "instruction, and shared memory a CAS loop (ATOMS.CAST.SPIN)" in
  def Generic : Atom<ops, types, has>;
}

defm Atom64 : GlobalAtom<[Add, Sub] # Bitwise # MinMax, [I64], [SM<32>]>;

defm AtomF32 : GlobalAtom<[FAdd], [F32]>;
defm AtomF64 : GlobalAtom<[FAdd], [F64], [SM<60>]>;

class HalfAtom<Ty type, list<Predicate> has>
    : Looping<[FAdd], [type], [Generic, Global, Shared, ClusterShared], has,
              "no memory adds a single 16-bit float, so ptxas makes a loop of "
              "the atom"> {
  // That loop masks the number into its word.
  let Price = Cost<1500, 1500, 14>;
}
def AtomF16 : HalfAtom<F16, [SM<70>, PTX<63, 75>]>;
def AtomBF16 : HalfAtom<BF16, [SM<90>]>;

let AddedComplexity = 10 in
def Widened : WidenBitwise;

def Local : PlainAccess<Cost<8, 100, 3>>;

//===----------------------------------------------------------------------===//
// What the backend gets wrong
//===----------------------------------------------------------------------===//

let Spaces = [Generic, Global],
    Predicates = [KeepDenormals, Not<FlushesDenormals>] in
def Denormals : Fault<[FAdd], [F32], [Native],
    "picks atom.add.f32, which flushes denormals in global memory">;

// The backend's atom is always relaxed and device-wide.
defvar AnyAtom = [Native, AssemblerCas];
let Predicates = [Not<Relaxed>, Not<SingleThread>] in
def DropsOrdering : Fault<AnyOp, UpTo64, AnyAtom, "drops its ordering">;
let Predicates = [Relaxed, SM<60>, Not<DeviceScope>, Not<SingleThread>] in
def DropsScope : Fault<AnyOp, UpTo64, AnyAtom, "drops its scope">;

let Predicates = [SeqCst] in
def SeqCst128 : Fault<[Xchg], Bits128, [Native], "crashes on its ordering">;

let Predicates = [Not<Relaxed>, Not<SM<70>>] in
def MissingFence : Fault<AnyOp, AnyType, [Cas, MaskedCas],
                         "leaves out the fences of a loop before sm_70">;
let Predicates = [ClusterScope, Not<SM<90>>, AnyOf<[SM<60>, SeqCst]>] in
def MissingCluster : Fault<AnyOp, AnyType, [Cas, MaskedCas],
                           "writes a cluster scope that needs sm_90">;

//===----------------------------------------------------------------------===//
// What atomcc does better
//===----------------------------------------------------------------------===//

let AddedComplexity = 3 in
def Qualified : Rewrite<[Xchg, Add, FAdd] # Bitwise # MinMax # Wrapping,
                        [I32, I64, I128, F16, BF16, F32, F64, F128], Assembly,
                        Cost<0, 0, 0>,
                        "its ordering and scope are spelled out">;

// These are atomic for each element only, so LLVM makes a loop instead.
class VectorAtom<list<Ty> types, list<Predicate> has>
    : Rewrite<[FAdd], types, Assembly, Cost<0, 0, 0>,
              "each element need only be atomic by itself, so one atom adds all"> {
  let Predicates = [Packed] # has;
  let AddedComplexity = 8;
}
def PairF16 : VectorAtom<[V2F16], [SM<60>, PTX<62, 75>]>;
def PairBF16 : VectorAtom<[V2BF16], [SM<90>]>;
let Spaces = [Global] in
def Vector : VectorAtom<[Vec64, Vec128],
                        [SM<90>, PTX<81, 100>, Not<DoubleElements>]>;
defm Packed : Packing<[Generic, Global]>;

def Subtract : AddNegation<[Sub, FSub]>;
def Ordered : FloatAsInteger<Cost<20, 20, 20>>;
def OrderedNumbers : NumberAsInteger<Cost<4, 4, 4>>;

let Spaces = [Generic, Global] in
defm Unchanged : Skipping<[I32, I64, F32, F64], Cost<20, 200, 3>, Loop>;

def Wait : Waiting<[SM<70>, PTX<63, 75>]>;

include "accesses/Nvptx.td"
include "hints/Nvptx.td"
