// The language of the cache hints' rules. docs/cache-hints.md explains it.

// Facts about an access. The names are those of src/model/hint.rs.
def Loads : Fact<"site.op == MemoryOp::Load">;
def Stores : Fact<"site.op == MemoryOp::Store">;
def Exchanges : Fact<"site.op == MemoryOp::CompareExchange">;
def Updates : Fact<"site.op == MemoryOp::Update">;
def Flat : Fact<"site.flat">;
def Atomic : Fact<"site.atomic">;
def OneInstruction : Fact<"site.native">;
def Predicated : Fact<"site.predicated">;
def Masked : Fact<"site.masked">;
def Scalable : Fact<"site.scalable_lane_bytes != 0">;
def LanesAligned : Fact<"u64::from(site.alignment) >= site.scalable_lane_bytes">;
def BigEndian : Fact<"site.big_endian">;
def Dependent : Fact<"site.dependent">;
def Fenceable : Fact<"site.fenceable">;
def Uniform : Fact<"site.uniform">;
def MemorySanitized : Fact<"site.memory_sanitized">;
def ScalarInteger : Fact<"site.scalar_integer">;
def ScalarFloat : Fact<"site.scalar_float">;
def ZeroVector : Fact<"site.zero_vector">;
def PowerOfTwo : Fact<"site.bytes.is_power_of_two()">;

class BytesAtLeast<int least> : Fact<"site.bytes >= " # least>;
class BytesMultipleOf<int unit> : Fact<"site.bytes % " # unit # " == 0">;
class AlignedTo<int bytes> : Fact<"site.alignment >= " # bytes>;

// Something that a rule needs, and the reason to give when it is missing.
class Need<Predicate holds, string otherwise> {
  Predicate Holds = holds;
  string Otherwise = otherwise;
}

// src/rules/rule.rs says what each is.
class Action;
foreach name = ["Ordinary", "NonTemporal", "FencedNonTemporal",
                "UnindexedNonTemporal", "NonTemporalZeros", "Sve", "FencedSve",
                "Streaming", "Eviction", "Prefetch", "MadePolicy",
                "GivenPolicy"] in
  def name : Action;

// How to honour `key(value)`; an empty value stands for any. Of the rules whose
// needs are met, the most complex wins. If there is none, the hint is dropped
// for the first need that the least complex one lacks.
class Hint<string key, string value, Action action, string spelling,
           string effect, list<Need> needs> {
  string Key = key;
  string Value = value;
  Action Does = action;
  string Spelling = spelling;
  string Effect = effect;
  list<Need> Needs = needs;
  int AddedComplexity = 0;
}

class Temporal<string key>
    : Hint<key, "temporal", Ordinary, "",
           "it is an ordinary access, whose data the caches keep", []>;

def NotAtomic : Need<Not<Atomic>, "an atomic access has no non-temporal form">;
def NotVolatile : Need<Not<Volatile>, "a volatile access stays as written">;
def FixedSize : Need<AllOf<[BytesAtLeast<1>, Not<Predicated>]>,
                     "the value is not a scalar or a vector of a fixed number "
                     "of bytes">;
def GlobalMemory : Need<AnyOf<[In<Global>, In<Generic>]>,
                        "the pointer is to shared, local or constant memory, "
                        "and only global memory takes hints">;
