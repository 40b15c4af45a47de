// Atomic accesses on x86-64, where every load acquires and every store releases.

include "accesses/Rules.td"

def HasAVX : Feature<"avx">;

def Mov : Move<UpTo64, Cost<1, 5, 1>>;
def Cmpxchg : Swap<UpTo64, Locked>;
def WideAccess : LibraryAccess<Bits128 # [Huge], NoSuchSize>;
def UnalignedMove : UnalignedAccess;

let AddedComplexity = 10 in {
  def Cmpxchg16b : Swap<Bits128, Cost<21, 22, 1>, [HasCX16]>;
  def Load128 : Access<[Load], Bits128, Native, Cost<21, 22, 5>,
      "without AVX, it loads by lock cmpxchg16b, which also writes", [HasCX16]>;
  def Store128 : Access<[Store], Bits128, Cas, Cost<21, 22, 10>,
      "without AVX, it stores by a loop of lock cmpxchg16b", [HasCX16]>;
}
let AddedComplexity = 20 in
def VectorMov : Move<Bits128, Cost<1, 5, 1>, [HasCX16, HasAVX]>;

defm Barrier : Fences<AllOf<[SeqCst, Not<SingleThread>]>>;

defvar Drain = "a wait for the store buffer to drain";
def FullFence : Fencing<[SeqCst, Not<SingleThread>], 19, Drain, "lock", [Fence]>;
let Types = UpTo64 in
def StoreFence : Fencing<[SeqCst], 18, Drain, "xchg", [Store]>;
let Types = Bits128 in
def VectorStoreFence : Fencing<[SeqCst, HasAVX], 18, Drain, "lock", [Store]>;
