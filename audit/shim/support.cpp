// LLVM's demangler and decompressors.

#include "Shim.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Error.h"

using namespace llvm;

extern "C" {

void atomcc_audit_demangle(const char *Name, size_t Length, void *State,
                           Visit<char> Visit) {
  std::string Text = demangle({Name, Length});
  Visit(State, Text.data(), Text.size());
}

// Gives the size of the output, or 0 if the input is damaged.
size_t atomcc_decompress(bool IsZstd, const uint8_t *Input, size_t Count,
                         uint8_t *Output, size_t Room) {
  using namespace compression;
  if (!(IsZstd ? zstd::isAvailable() : zlib::isAvailable()))
    return 0;
  Error Failure = IsZstd ? zstd::decompress({Input, Count}, Output, Room)
                         : zlib::decompress({Input, Count}, Output, Room);
  return errorToBool(std::move(Failure)) ? 0 : Room;
}
}
