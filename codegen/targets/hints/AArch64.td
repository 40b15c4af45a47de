// Cache hints on AArch64, where only pairs of registers can be non-temporal.

include "hints/Rules.td"

def Keep : Temporal<"aarch64.locality">;

def Pair : Need<AllOf<[PowerOfTwo, BytesAtLeast<8>, Not<ScalarFloat>]>,
                "ldnp and stnp take a pair of registers, which this value is "
                "not">;
def WideLoad : Need<AnyOf<[Stores, BytesAtLeast<32>]>,
                    "LLVM 22 picks ldnp only for 32 bytes or more">;
def Optimized : Need<Not<Unoptimized>, "LLVM 22 picks no ldnp or stnp at -O0">;

def Stream : Hint<"aarch64.locality", "nontemporal", NonTemporal, "",
                  "the access is an ldnp or an stnp",
                  [NotAtomic, NotVolatile, FixedSize, Pair, WideLoad,
                   Optimized]>;
