// Atomic accesses on AMDGPU, and the cache operations of its memory model.

include "accesses/Rules.td"

def IsGFX940 : Feature<"gfx940-insts">;
def IsGFX10 : Feature<"gfx10-insts">;

def LoadStore : Move<UpTo64, Cost<20, 200, 1>>;
def CompareSwap : Swap<Words, Instruction>;
def MaskedSwap : SwapInWord<Cost<410, 410, 20>>;

let AddedComplexity = 10 in {
  def LDSLoadStore : Move<UpTo64, Cost<4, 64, 1>, [In<Shared>]>;
  def LDSSwap : Swap<Words, Cost<4, 64, 1>, [In<Shared>]>;
  def ScratchAccess : Access<Accesses, UpTo64, Plain, LoadAndStore, Unshared,
                             [In<Private>, Not<HasAddressableScratch>]>;
}

def AmongWaves : AnyOf<[BlockScope, WiderThanBlock]>;
defm Barrier : Fences<AmongWaves>;

// A workgroup may span two compute units, each with a cache of its own.
def SplitBlock : AnyOf<[AllOf<[IsGFX10, Not<Feature<"cumode">>, Not<IsGFX1250>]>,
                        AllOf<[Feature<"tgsplit">, Not<In<Shared>>]>]>;
def AmongCaches : AnyOf<[WiderThanBlock, AllOf<[BlockScope, SplitBlock]>]>;

def Await : Fencing<[Not<Relaxed>, AmongWaves], 100,
                    "a wait for outstanding accesses">;

class WriteBack<list<Predicate> when, string mnemonic>
    : Fencing<[Releases] # when, 600, "a write-back of the L2 cache", mnemonic>;

def FlushGFX90A : WriteBack<[IsGFX90A, AnyOf<[SystemScope,
                             AllOf<[IsGFX940, DeviceScope]>]>], "buffer_wbl2">;
def FlushGFX12 : WriteBack<[IsGFX12, AnyOf<[SystemScope,
                            AllOf<[IsGFX1250, DeviceScope]>]>], "global_wb">;

// The cycles are mostly those of the misses that follow.
class Invalidate<list<Predicate> when, int cycles, string cache, string mnemonic>
    : Fencing<[Acquires, AmongCaches] # when, cycles,
              "an invalidation of " # cache, mnemonic>;

def InvalidateL1 : Invalidate<[Not<IsGFX940>, Not<IsGFX10>], 200,
                              "the L1 cache", "buffer_wbinvl1">;
def InvalidateL2 : Invalidate<[IsGFX90A, Not<IsGFX940>, SystemScope], 400,
                              "the L2 cache", "buffer_invl2">;
def InvalidateGFX940 : Invalidate<[IsGFX940], 400, "the caches", "buffer_inv">;
def InvalidateGL0 : Invalidate<[IsGFX10, Not<IsGFX12>], 100, "the L0 cache",
                               "buffer_gl0_inv">;
def InvalidateGL1 : Invalidate<[IsGFX10, Not<IsGFX12>, WiderThanBlock], 200,
                               "the L1 cache", "buffer_gl1_inv">;
def InvalidateGFX12 : Invalidate<[IsGFX12], 300, "the caches", "global_inv">;
