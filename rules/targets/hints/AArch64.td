// Cache hints on AArch64, where only pairs of registers and SVE's registers can
// be non-temporal.

include "hints/Rules.td"

def Keep : Temporal<"aarch64.locality">;

def FillsSve : AllOf<[Scalable, Flat, Feature<"sve">]>;

// What only ldnp and stnp need.
class PairNeed<Predicate holds, string otherwise>
    : Need<AnyOf<[FillsSve, holds]>, otherwise>;

def WholeRegisters : PairNeed<AllOf<[BytesAtLeast<1>, Not<Predicated>]>,
                              "the value has no fixed size, and does not fill "
                              "whole SVE registers">;
def LittleEndian : Need<Not<BigEndian>,
                        "LLVM 22 picks no ldnp or stnp on a big-endian target">;
def Pair : PairNeed<AllOf<[PowerOfTwo, BytesAtLeast<8>, Not<ScalarFloat>]>,
                    "ldnp and stnp take a pair of registers, which this value "
                    "is not">;
def WideLoad : PairNeed<AnyOf<[Stores, BytesAtLeast<32>]>,
                        "LLVM 22 picks ldnp only for 32 bytes or more">;
def Optimized : PairNeed<Not<Unoptimized>,
                         "LLVM 22 picks no ldnp or stnp at -O0">;
def Aligned : Need<AnyOf<[Not<Feature<"strict-align">>, AlignedTo<16>,
                          AllOf<[FillsSve, LanesAligned]>,
                          AllOf<[AlignedTo<8>, Not<BytesAtLeast<32>>]>]>,
                   "under strict alignment, it is not aligned enough for ldnp "
                   "or stnp">;

// An address dependency orders every load but ldnp and SVE's ldnt1, and RCU's
// readers rely on that.
def Ordered : Need<AnyOf<[Stores, Not<Dependent>, Fenceable]>,
                   "ldnp is not ordered after the load that its address may "
                   "come from, nor is ldnt1, and only a loop or a long copy is "
                   "worth a barrier">;
def DependentLoad : Need<AllOf<[Loads, Dependent]>, "it needs a dependent load">;
def InSveRegisters : Need<FillsSve, "it needs a scalable vector">;

def ShortZeros : AllOf<[ZeroVector, Not<BytesAtLeast<32>>]>;
def ZerosInVector : Need<AnyOf<[Not<ShortZeros>, HasFP]>,
                         "LLVM 22 may store these zeros from the zero "
                         "register, with no stnp">;

class Stream<string effect, list<Need> needs = []>
    : Hint<"aarch64.locality", "nontemporal", NonTemporal, "", effect,
           [NotAtomic, NotVolatile, WholeRegisters, LittleEndian, Pair, WideLoad,
            Optimized, Aligned, Ordered, ZerosInVector] # needs>;

defvar AfterBarrier = ", and a dmb ishld before the loop orders it after the "
                      "load that its address may come from";

def StreamAny : Stream<"the access is an ldnp or an stnp">;

let AddedComplexity = 1, Does = FencedNonTemporal in
def StreamAfterBarrier : Stream<
    !strconcat("the access is an ldnp", AfterBarrier), [DependentLoad]>;

// The backend would fold the pointer's increment into a str, and lose the hint.
let AddedComplexity = 1, Does = UnindexedNonTemporal in
def StreamShort : Stream<
    "the access is an stnp",
    [Need<AllOf<[Stores, Not<BytesAtLeast<32>>, Not<ZeroVector>]>,
          "it needs a store of one register">]>;

// The backend would store them from the zero register, and lose the hint.
let AddedComplexity = 1, Does = NonTemporalZeros, Spelling = "w" in
def StreamZeros : Stream<"the access is an stnp, from a vector register",
                         [Need<ShortZeros, "it needs a short vector of zeros">]>;

let AddedComplexity = 2, Does = Sve in
def StreamSve : Stream<"the access is an ldnt1 or an stnt1", [InSveRegisters]>;

let AddedComplexity = 3, Does = FencedSve in
def StreamSveAfterBarrier : Stream<
    !strconcat("the access is an ldnt1", AfterBarrier),
    [InSveRegisters, DependentLoad]>;
