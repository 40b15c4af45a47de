// Cache hints on x86-64.

include "hints/Rules.td"

def Keep : Temporal<"x86.locality">;

class Stream<string effect, list<Need> needs>
    : Hint<"x86.locality", "nontemporal", Streaming, "", effect,
           [NotAtomic, NotVolatile,
            Need<Stores, "x86 has no streaming load for ordinary memory">,
            Need<Flat, "a segment's base hides the address's alignment">,
            Need<Feature<"sse2">, "it needs SSE2">, FixedSize,
            Need<AllOf<[PowerOfTwo, BytesAtLeast<4>]>,
                 "x86 has no streaming store of this size">,
            Need<AnyOf<[Not<MemorySanitized>, ScalarInteger, BytesAtLeast<16>]>,
                 "MemorySanitizer would take the value's move to an integer "
                 "register for a use">] # needs>;

def StreamAny : Stream<"it is a streaming store, and an sfence follows", []>;

let AddedComplexity = 1 in
def StreamIfAligned : Stream<
    "it is a streaming store whenever its address is a multiple of 16, and an "
    "sfence follows",
    [Need<AllOf<[BytesAtLeast<16>, Not<AlignedTo<16>>]>,
          "it needs a vector of unknown alignment">]>;
