// The language of the rules for atomic loads, stores, fences and lone
// compare-exchanges, and for what an ordering adds to any atomic. docs/rules.md
// explains it. A Fact is here about the `site` of src/model/access.rs.

class AccessOp;
foreach name = ["Load", "Store", "Fence", "CompareExchange", "Update"] in
  def name : AccessOp;

defvar Moves = [Load, Store];
defvar Accesses = Moves # [CompareExchange];
defvar Writes = [CompareExchange, Update];

def Acquires : Fact<"site.acquires()">;
def Releases : Fact<"site.releases()">;
def BlockScope : Fact<"site.scope == Scope::Workgroup">;
def WiderThanBlock : Fact<"site.scope < Scope::Workgroup">;

// In place of a strategy: the backend cannot compile it.
def Refused : Strategy;

class AccessPattern<list<AccessOp> ops, list<Ty> types, Cost cost,
                    list<Predicate> when> {
  list<AccessOp> Ops = ops;
  list<Ty> Types = types;
  Cost Price = cost;
  list<Predicate> Predicates = when;
}

// What LLVM's backend makes of an access: Native, LoadLinked, Cas, Libcall,
// Plain or Refused. The most complex match wins.
class Access<list<AccessOp> ops, list<Ty> types, Strategy strategy, Cost cost,
             string reason, list<Predicate> when = []>
    : AccessPattern<ops, types, cost, when> {
  Strategy Becomes = strategy;
  string Reason = reason;
  int AddedComplexity = 0;
}

// A fence, a wait or a cache operation that an ordering adds. Every match
// counts. With no mnemonic, it is a form of the atomic's own instruction.
class Fencing<list<Predicate> when, int cycles, string effect,
              string mnemonic = "",
              list<AccessOp> ops = Accesses # [Fence, Update]>
    : AccessPattern<ops, AnyType,
                    Cost<cycles, cycles, !if(!empty(mnemonic), 0, 1)>, when> {
  string Effect = effect;
  string Mnemonic = mnemonic;
}

//===----------------------------------------------------------------------===//
// Rules that several targets share
//===----------------------------------------------------------------------===//

defvar Free = Cost<0, 0, 0>;
defvar AtOnce = "the processor does it in one instruction";

class Move<list<Ty> types, Cost cost, list<Predicate> when = []>
    : Access<Moves, types, Native, cost, AtOnce, when>;

class Swap<list<Ty> types, Cost cost, list<Predicate> when = []>
    : Access<[CompareExchange], types, Native, cost, AtOnce, when>;

class SwapInWord<Cost cost>
    : Access<[CompareExchange], Subword, Cas, cost,
             "it swaps the aligned 4-byte word that holds the value, and "
             "retries if the rest of that changes">;

class LibraryAccess<list<Ty> types, string reason, list<Predicate> when = []>
    : Access<Accesses, types, Libcall, Cost<60, 60, 6>,
             "it calls libatomic, since " # reason, when>;

class UnalignedAccess
    : LibraryAccess<AnyType, "the address may not be aligned", [Misaligned]> {
  let AddedComplexity = 90;
}

// A fence's cost is all in its Fencing rules.
multiclass Fences<Predicate needed> {
  def NAME : Access<[Fence], AnyType, Native, Free,
                    "the processor orders the accesses around it", [needed]>;
  def InCompiler : Access<[Fence], AnyType, Plain, Free,
                          "it only restrains the compiler", [Not<needed>]>;
}
