// The language of the rule files. docs/rules.md explains it.

//===----------------------------------------------------------------------===//
// What a rule matches. The names are those of src/model/atomic.rs.
//===----------------------------------------------------------------------===//

class Op;
foreach name = ["Xchg", "Add", "Sub", "And", "Nand", "Or", "Xor", "Max", "Min",
                "UMax", "UMin", "UIncWrap", "UDecWrap", "USubCond", "USubSat",
                "FAdd", "FSub", "FMax", "FMin", "FMaximum", "FMinimum"] in
  def name : Op;

defvar Bitwise = [And, Or, Xor];
defvar MinMax = [Max, Min, UMax, UMin];
defvar Wrapping = [UIncWrap, UDecWrap];
defvar FloatMinMax = [FMax, FMin, FMaximum, FMinimum];
defvar FloatOps = [FAdd, FSub] # FloatMinMax;
defvar AnyOp = !instances<Op>();

class Ty;
foreach name = ["I8", "I16", "I32", "I64", "I128", "F16", "BF16", "F32", "F64",
                "F128", "V2F16", "V2BF16", "Vec16", "Vec32", "Vec64", "Vec128",
                "Huge"] in
  def name : Ty;

defvar Subword = [I8, I16, F16, BF16, Vec16];
defvar Bits32 = [I32, F32, V2F16, V2BF16, Vec32];
defvar Bits64 = [I64, F64, Vec64];
defvar Bits128 = [I128, F128, Vec128];
defvar Words = Bits32 # Bits64;
defvar UpTo64 = Subword # Words;
defvar Scalars = [I8, I16, I32, I64, F16, BF16, F32, F64];
defvar AnyType = !instances<Ty>();

class Space;
foreach name = ["Generic", "Global", "Buffer", "Shared", "ClusterShared",
                "Private"] in
  def name : Space;

//===----------------------------------------------------------------------===//
// Predicates
//===----------------------------------------------------------------------===//

class Predicate;

// A feature of the processor, as `llc -mattr=help` names it.
class Feature<string name> : Predicate { string Name = name; }

// Some feature is named `prefix` and a number of at least `least`.
class Level<string prefix, int least> : Predicate {
  string Prefix = prefix;
  int Least = least;
}

// A Rust expression about `site`.
class Fact<string test> : Predicate { string Test = test; }

class Not<Predicate operand> : Predicate { Predicate Operand = operand; }
class AnyOf<list<Predicate> of> : Predicate { list<Predicate> Operands = of; }
class AllOf<list<Predicate> of> : Predicate { list<Predicate> Operands = of; }

class In<Space space> : Fact<"site.space == Space::" # !cast<string>(space)>;

def Relaxed : Fact<"site.order == Order::Relaxed">;
def SeqCst : Fact<"site.order == Order::SeqCst">;
def SystemScope : Fact<"site.scope == Scope::System">;
def DeviceScope : Fact<"site.scope == Scope::Device">;
def ClusterScope : Fact<"site.scope == Scope::Cluster">;
def SingleThread : Fact<"site.scope == Scope::Single">;
def PointerValue : Fact<"site.pointer">;
def Volatile : Fact<"site.volatile">;
def Misaligned : Fact<"site.misaligned">;
def ResultUsed : Fact<"site.result_used">;
def ZeroOperand : Fact<"site.zero_operand">;
def BitTest : Fact<"site.bit_test">;
def FlagTest : Fact<"site.flag_test">;
def SignOperand : Fact<"site.sign_operand">;
def NoRemoteMemory : Fact<"site.no_remote_memory">;
def NoFineGrainedMemory : Fact<"site.no_fine_grained_memory">;
def IgnoreDenormalMode : Fact<"site.ignore_denormal_mode">;
def KeepDenormals : Fact<"site.keep_denormals">;
def IgnoreNans : Fact<"site.ignore_nans">;
def Packed : Fact<"site.packed">;
def DoubleElements : Fact<"site.element == Ty::F64">;
def BackoffAsked : Fact<"site.backoff">;
def Mergeable : Fact<"site.mergeable">;
def SkipUnchanged : Fact<"site.skip_unchanged">;
def FlushesDenormals : Fact<"site.flushes_denormals">;
def Unoptimized : Fact<"site.unoptimized">;

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

// src/rules/rule.rs says what each is.
class Strategy;
foreach name = ["Native", "AssemblerCas", "LoadLinked", "MaskedLoadLinked",
                "Libcall", "Plain", "Cas", "MaskedCas", "SkippingCas", "Widen",
                "AsInteger", "Negate", "IntegerMinMax", "BySign", "Pack",
                "Halve", "Skip", "Backoff", "Assembly"] in
  def name : Strategy;

// Cycles, cycles and instructions. For a strategy that leads to another
// atomic, what it adds to that atomic's cost.
class Cost<int throughput, int latency, int size> {
  int Throughput = throughput;
  int Latency = latency;
  int Size = size;
}

class Pattern<list<Op> ops, list<Ty> types> {
  list<Op> Ops = ops;
  list<Ty> Types = types;
  list<Space> Spaces = !instances<Space>();
  list<Predicate> Predicates = [];
}

class Rule<string role, list<Op> ops, list<Ty> types, Strategy strategy,
           Cost cost, string reason> : Pattern<ops, types> {
  string Role = role;
  Strategy How = strategy;
  Cost Price = cost;
  string Reason = reason;
  int AddedComplexity = 0;
  // In a compile, the backend's own expansion is at least as good as ours.
  bit Defer = false;
}

// What LLVM's backend does with an atomicrmw. The most complex match wins.
class Backend<list<Op> ops, list<Ty> types, Strategy strategy, Cost cost,
              string reason>
    : Rule<"Backend", ops, types, strategy, cost, reason>;

// The CAS loop for `lowering(cas)`, and for where the backend is at fault.
// The most complex match wins.
class Fallback<list<Ty> types, Strategy strategy, Cost cost>
    : Rule<"Fallback", AnyOp, types, strategy, cost, "">;

// Another exact way. It wins where it is the cheapest; of two that cost the
// same, the more complex.
class Rewrite<list<Op> ops, list<Ty> types, Strategy strategy, Cost cost,
              string reason>
    : Rule<"Rewrite", ops, types, strategy, cost, reason>;

// Where the backend gets one of `strategies` wrong. The text follows "LLVM 22".
class Fault<list<Op> ops, list<Ty> types, list<Strategy> strategies,
            string text> : Pattern<ops, types> {
  list<Strategy> Strategies = strategies;
  string Text = text;
}

//===----------------------------------------------------------------------===//
// Rules that several targets share
//===----------------------------------------------------------------------===//

defvar NoInstruction = "the processor has no instruction for this operation "
                       "and type";

defvar NoSuchSize = "the processor has no atomic of this size";

// The loop that an operation with no better rule gets.
multiclass CasLoop<list<Ty> types, Strategy strategy, Cost cost> {
  def NAME : Backend<AnyOp, types, strategy, cost, NoInstruction>;
  def Fallback : Fallback<types, strategy, cost>;
}

// What the hardware cannot do atomically goes to libatomic.
multiclass Library<list<Ty> types, string reason> {
  def NAME : Backend<AnyOp, types, Libcall, Cost<60, 60, 6>,
                     "it calls libatomic, since " # reason>;
  def Fallback : Fallback<types, Cas, Cost<70, 70, 16>>;
}

defvar Unshared = "no other thread can see private memory";

class PlainAccess<Cost cost> : Backend<AnyOp, AnyType, Plain, cost, Unshared> {
  let Spaces = [Private];
  let AddedComplexity = 100;
}

class QuadExtremum
    : Fault<[FMaximum, FMinimum], [F128, Huge], [Cas, Libcall],
            "crashes on the arithmetic where the numbers have 128 bits">;

// The same where no register holds such a number.
class SoftQuadExtremum : QuadExtremum {
  let Text = "calls fmaximuml or fminimuml, which older C libraries lack";
}

class BFloatNaN
    : Fault<FloatOps, [BF16, V2BF16], [Cas, Libcall],
            "retries for ever on a NaN, whose bits its loop changes">;

class WidenBitwise
    : Backend<Bitwise, [I8, I16], Widen, Cost<4, 5, 6>,
              "a mask makes it a 32-bit operation">;

class AddNegation<list<Op> ops>
    : Rewrite<ops, AnyType, Negate, Cost<1, 1, 1>,
              "it adds the negated operand">;

class FloatAsInteger<Cost cost>
    : Rewrite<[FMax, FMin], [F32, F64], IntegerMinMax, cost,
              "an integer minimum or maximum orders floats exactly, and only a "
              "NaN takes a retry loop"> {
  let Predicates = [Not<Volatile>];
}

class NumberAsInteger<Cost cost>
    : Rewrite<FloatMinMax, [F32, F64], BySign, cost,
              "with no NaN, an integer minimum or maximum orders floats "
              "exactly"> {
  let Predicates = [IgnoreNans, Not<Volatile>];
  let AddedComplexity = 6;
}

// No GPU flushes a 16-bit float in memory, and LDS does only if the function
// does. So adding -0.0 leaves the neighbour as it is.
multiclass Packing<list<Space> spaces> {
  let Spaces = spaces, AddedComplexity = 7 in {
    let Predicates = [Packed, Not<Volatile>] in
    def Pair : Rewrite<[FAdd], [F16, BF16], Pack, Cost<4, 4, 7>,
                       "packed adds a pair, with -0.0 for the neighbour">;
    let Predicates = [Packed, Not<Volatile>, Relaxed] in
    def Halves : Rewrite<[FAdd], [Vec64, Vec128], Halve, Cost<1, 1, 1>,
                         "packed adds each half of the vector by itself">;
  }
}

// `loop` is the types that the processor can compare and swap, where `when`
// holds; `load` is the cost of a load and a branch.
multiclass Skipping<list<Ty> loop, Cost load, Cost cas,
                    list<Predicate> when = []> {
  defvar ops = [And, Or] # MinMax # FloatMinMax;
  defvar reason = "skip_unchanged loads first, and writes only if the value "
                  "changes";
  defvar allowed =
      [SkipUnchanged, Relaxed, Not<Volatile>, Not<Misaligned>] # when;
  let AddedComplexity = 1, Predicates = allowed in
  def Guard : Rewrite<ops, Scalars, Skip, load, reason>;
  // The backend can merge the atomics behind a guard, but not our loops.
  let AddedComplexity = 2, Predicates = allowed # [Not<Mergeable>] in
  def Loop : Rewrite<ops, loop, SkippingCas,
                     Cost<!add(load.Throughput, !div(cas.Throughput, 8)),
                          !add(load.Latency, !div(cas.Latency, 8)),
                          cas.Size>, reason>;
}

// The wait lies apart from the first attempt, so only some of it counts as size.
class Waiting<list<Predicate> when = []>
    : Rewrite<AnyOp, AnyType, Backoff, Cost<0, 0, 6>,
              "backoff waits after each failed attempt"> {
  let Predicates = [BackoffAsked, Not<Mergeable>] # when;
  let AddedComplexity = 4;
}
