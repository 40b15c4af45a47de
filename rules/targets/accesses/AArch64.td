// Atomic accesses on AArch64.

include "accesses/Rules.td"

def HasLSE2 : Feature<"lse2">;

def LoadStore : Move<UpTo64, Cost<1, 4, 1>>;
def ExclusiveSwap : Access<[CompareExchange], Sized, LoadLinked, Cost<24, 24, 6>,
    "without LSE there are only exclusive loads and stores">;
def ExclusivePair : Access<Moves, Bits128, LoadLinked, Cost<24, 24, 3>,
    "without LSE2, only an exclusive load and store move 16 bytes atomically">;
def WideAccess : LibraryAccess<[Huge], NoSuchSize>;
def UnalignedMove : UnalignedAccess;

let AddedComplexity = 10 in
def OutlinedSwap : Access<[CompareExchange], Sized, Libcall, Cost<18, 22, 3>,
                          Outline, [HasOutlineAtomics]>;

let AddedComplexity = 20 in {
  def CompareAndSwap : Swap<Sized, Instruction, [HasLSE]>;
  def LoadBySwap : Access<[Load], Bits128, Native, Instruction,
      "without LSE2, it loads by casp, which also writes", [HasLSE]>;
  def StoreBySwap : Access<[Store], Bits128, Cas, Loop,
      "without LSE2, it stores by a loop of casp", [HasLSE]>;
}

let AddedComplexity = 30 in
def PairMove : Move<Bits128, Cost<1, 4, 1>, [HasLSE2]>;

defm Barrier : Fences<Not<SingleThread>>;

def FenceBarrier : Fencing<[], 30, "a memory barrier", "dmb", [Fence]>;
def FormAfter : Fencing<[Acquires], 4, "a delay of later accesses", "",
                        [Load] # Writes>;
def FormBefore : Fencing<[Releases], 10, "a wait for earlier accesses", "",
                         [Store] # Writes>;
