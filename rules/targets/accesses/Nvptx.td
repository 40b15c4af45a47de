// Atomic accesses on NVPTX, and the barriers that ptxas makes of an ordering.

include "accesses/Rules.td"

def LoadStore : Move<UpTo64, Cost<20, 200, 1>>;
def MoveByAtom : Access<Moves, Bits128, Native, Instruction,
                        "LLVM 22 moves 16 bytes by an atom, which also writes">;
def AtomCas : Swap<Words # Bits128, Instruction>;
def MaskedSwap : SwapInWord<Cost<410, 410, 16>>;

let AddedComplexity = 10 in {
  def OldOrdering : Access<Moves, UpTo64, Refused, Free,
      "LLVM 22 cannot order a load or a store before sm_70",
      [Not<Relaxed>, Not<SM<70>>]>;
  def SeqCstMove128 : Access<Moves, Bits128, Refused, Free,
      "LLVM 22 crashes on a seq_cst load or store of 16 bytes", [SeqCst]>;
}

let AddedComplexity = 20 in {
  def LocalMove : Access<Moves, AnyType, Plain, Cost<8, 100, 1>, Unshared,
                         [In<Private>]>;
  def LocalSwap : Access<[CompareExchange], AnyType, Refused, Free,
                         "PTX has no atom on local memory", [In<Private>]>;
}

def Barrier : Access<[Fence], AnyType, Native, Free,
                     "the processor orders the accesses around it">;

// Before sm_70 every ordering is made of membar.
def Waits : AnyOf<[Releases, SeqCst, AllOf<[Acquires, Not<SM<70>>]>]>;

class Membar<Predicate scope, int cycles, string among>
    : Fencing<[Waits, scope], cycles, "a barrier across the " # among, "MEMBAR">;

def BlockMembar : Membar<BlockScope, 40, "block">;
def DeviceMembar : Membar<AnyOf<[DeviceScope, ClusterScope]>, 500, "device">;
def SystemMembar : Membar<SystemScope, 1500, "system">;

// fence.sc has an invalidation of its own, before that of the acquire. The
// cycles are mostly those of the misses that follow.
class Invalidate<list<Predicate> when, string which, list<AccessOp> ops>
    : Fencing<[WiderThanBlock, SM<70>] # when, 200,
              "an invalidation of the L1 cache" # which, "CCTL.IVALL", ops>;

def InvalidateFirst : Invalidate<[SeqCst], " before it", Moves # Writes>;
def InvalidateLast : Invalidate<[Acquires, AnyOf<[Not<In<Shared>>, SM<90>]>], "",
                                [Load, Fence] # Writes>;
