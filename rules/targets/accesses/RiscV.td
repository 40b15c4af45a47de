// Atomic accesses on RISC-V.

include "accesses/Rules.td"

def HasZtso : Feature<"ztso">;

def LoadStore : Move<UpTo64, Cost<1, 4, 1>>;
def ReservedSwap : Access<[CompareExchange], UpTo64, LoadLinked, Cost<24, 24, 5>,
                          "without Zacas it takes a reservation">;

let AddedComplexity = 10 in {
  def WordSwap : Swap<Words, Instruction, [HasZacas]>;
  def SubwordSwap : Swap<Subword, Instruction, [HasZacas, HasZabha]>;
}

let AddedComplexity = 80 in {
  def WideAccess : LibraryAccess<Bits128 # [Huge], NoLockFree>;
  def WideAccess32 : LibraryAccess<Bits64, NoLockFree, [Not<Is64Bit>]>;
}
let AddedComplexity = 85 in
def NoAtomicAccess : LibraryAccess<AnyType, NoA, [Not<HasZalrsc>]>;
def UnalignedMove : UnalignedAccess;

// Under Ztso every load acquires and every store releases.
def Weak : Not<HasZtso>;
defm Barrier : Fences<AllOf<[Not<SingleThread>, AnyOf<[Weak, SeqCst]>]>>;

def FenceBarrier : Fencing<[], 30, "a memory barrier", "fence", [Fence]>;
def BarrierBefore : Fencing<[Releases, Weak], 30, "a barrier before it", "fence",
                            [Store]>;
def BarrierFirst : Fencing<[SeqCst], 30, "a barrier before it", "fence", [Load]>;
def BarrierLast : Fencing<[SeqCst], 30, "a barrier after it", "fence", [Store]>;
def BarrierNext : Fencing<[Acquires, Weak], 30, "a barrier after it", "fence",
                          [Load]>;
def FormAfter : Fencing<[Acquires, Weak], 4, "a delay of later accesses", "",
                        Writes>;
def FormBefore : Fencing<[Releases, Weak], 10, "a wait for earlier accesses", "",
                         Writes>;
