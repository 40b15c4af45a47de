// Cache hints on NVPTX: the qualifiers of ld, st and atom.

include "hints/Rules.td"

class From<int sm> : Need<SM<sm>, "it needs sm_" # sm # " or later">;
def Ptx74 : Need<PTX<74, 87>, "it needs PTX 7.4 or later">;

def LoadOnly : Need<Loads, "PTX has it on loads only">;
def LoadOrStore : Need<AnyOf<[Loads, Stores]>,
                       "PTX has it on no atomic read-modify-write">;
def NotCas : Need<Not<Exchanges>, "PTX has it on no compare-and-swap">;
// In ptxas's loop for a 16-bit atom, only the first load has the policy.
def IsAtom : Need<AnyOf<[Not<Updates>, AllOf<[OneInstruction, BytesAtLeast<4>]>]>,
                  "the update is a compare-and-swap loop or acts on a wider "
                  "word, and takes no cache policy">;
def NoVolatile : Need<AnyOf<[Not<Volatile>, Updates]>,
                      "PTX has it on no volatile access">;
def NoMmio : Need<Not<AllOf<[Volatile, Atomic, Not<Updates>]>>,
                  "a volatile atomic access may be to a device register">;
def NoWideAtomic : Need<Not<AllOf<[Atomic, BytesAtLeast<16>, Not<Updates>]>>,
                        "a 128-bit atomic access is left to LLVM">;

defvar Access = [GlobalMemory, FixedSize, NoMmio, NoWideAtomic];
defvar Policy = [NotCas, IsAtom, NoVolatile] # Access # [From<80>, Ptx74];

class Qualifier<string key, string value, Action action, string text,
                list<Need> needs>
    : Hint<key, value, action, "." # text, "the access has ." # text, needs>;

defvar L1 = [LoadOrStore, NoVolatile] # Access # [From<70>, Ptx74];
foreach value = ["normal", "unchanged", "first", "last"] in
  def L1_ # value : Qualifier<"nvvm.l1_eviction", value, Eviction,
                              "L1::evict_" # value, L1>;
def L1_no_allocate : Qualifier<"nvvm.l1_eviction", "no_allocate", Eviction,
                               "L1::no_allocate", L1>;

def Bits256 : Need<AllOf<[AnyOf<[Loads, Stores]>, In<Global>, Level<"ptx", 88>,
                          BytesMultipleOf<32>, AlignedTo<32>]>,
                   "it needs a 256-bit access">;
foreach value = ["normal", "first", "last"] in {
  defvar text = "L2::evict_" # value;
  def L2_ # value : Hint<"nvvm.l2_eviction", value, MadePolicy, "." # text,
                         "the access has .L2::cache_hint, with a policy of ." #
                             text, Policy>;
  let AddedComplexity = 1 in
  def L2Direct_ # value : Qualifier<"nvvm.l2_eviction", value, Eviction, text,
                                    Policy # [From<100>, Bits256]>;
}

class PrefetchSize<string size, int sm>
    : Qualifier<"nvvm.l2_prefetch_size", size, Prefetch, "L2::" # size,
                [LoadOnly] # Access # [From<sm>, Ptx74]>;
def Prefetch64 : PrefetchSize<"64B", 75>;
def Prefetch128 : PrefetchSize<"128B", 75>;
def Prefetch256 : PrefetchSize<"256B", 80>;

def CacheHint : Qualifier<"nvvm.l2_cache_hint", "", GivenPolicy,
                          "L2::cache_hint", Policy>;
