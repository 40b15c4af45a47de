// The calls between the shim and Rust. src/bridge.rs mirrors this file.

#ifndef ATOMCC_BRIDGE_H
#define ATOMCC_BRIDGE_H

#include "clang/Basic/SourceLocation.h"
#include "llvm-c/Types.h"
#include "llvm/ADT/StringRef.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace atomcc {

/// Rust's state for one translation unit.
struct Session;

struct Text {
  const char *Data = "";
  size_t Size = 0;

  Text() = default;
  Text(llvm::StringRef S) : Data(S.data()), Size(S.size()) {}
  operator llvm::StringRef() const { return {Data, Size}; }
};

/// A SourceLocation, as C can pass it. Zero is nowhere.
using Loc = clang::SourceLocation::UIntTy;
inline Loc raw(clang::SourceLocation L) { return L.getRawEncoding(); }
inline clang::SourceLocation location(Loc L) {
  return clang::SourceLocation::getFromRawEncoding(L);
}

struct Span {
  Loc Begin, End;
};

struct PragmaToken {
  Text Spelling;
  Span At;
};

struct Edit {
  Span At;
  Text Replacement;
};

enum class Level : uint8_t { Note, FlagWarning, PragmaWarning, Warning, Error };

struct Compile {
  bool PrintsIR, PrecedesLTO, LinksBitcode;
  bool RemoteMemory, FineGrainedMemory, IgnoreDenormalMode;
};

enum class ConstructKind : uint8_t {
  AtomicBuiltin,
  OtherBuiltin,
  AtomicOperator,
  OpenMPAtomic,
  WrittenElsewhere,
};

/// Source code that may become an atomic instruction.
struct Construct {
  ConstructKind Kind;
  Loc At;
  /// The memory scope of an AtomicBuiltin; the name of an OtherBuiltin.
  Text Detail;
  bool OnHostSideOfHostDevice;
};

extern "C" {
// In Rust.
Session *atomcc_session_new(clang::CompilerInstance *, const Compile *,
                            const Text *Flags, size_t Count);
void atomcc_session_free(Session *);
bool atomcc_forbids_ignoring_denormals(Session *);

void atomcc_brace(Session *, Loc, bool Opens);
void atomcc_pragma(Session *, Span Whole, const PragmaToken *, size_t Count,
                   bool FollowsBrace);
bool atomcc_has_unplaced_pragmas(Session *);
void atomcc_node_ends_at(Session *, Loc, bool IsBlock);
void atomcc_place_pragmas(Session *);
void atomcc_recall(Session *, Loc BlockEnd, Text Note);

bool atomcc_wants_marks(Session *);
void atomcc_enter_block(Session *, Loc BlockEnd);
void atomcc_enter_attribute(Session *, const Text *Words, size_t Count);
void atomcc_enter_nested_function(Session *);
void atomcc_leave(Session *);
uint32_t atomcc_site(Session *, const Construct *);
void atomcc_mark_function(Text *Name);

void atomcc_resolve_marks(Session *, LLVMModuleRef);
void atomcc_annotate_ir(Session *, LLVMModuleRef);
void atomcc_add_passes(Session *, llvm::PassBuilder *);

// In Host.cpp.
void atomcc_clang_report(clang::CompilerInstance *, Level, Loc, Text Message,
                         const Edit *, size_t Count);
void atomcc_clang_locate(clang::CompilerInstance *, Loc, void *Out,
                         void (*Store)(void *, Text, uint32_t, uint32_t));
Loc atomcc_clang_find(clang::CompilerInstance *, Text File, uint32_t Line,
                      uint32_t Column);
void atomcc_clang_remember(clang::CompilerInstance *, Loc, Text Note);
}

/// Reads the pragmas, and finds their blocks as declarations are parsed.
std::unique_ptr<clang::ASTConsumer> readPragmas(clang::CompilerInstance &,
                                                std::shared_ptr<Session>);

/// Shows CodeGen a syntax tree with marks around each atomic site.
std::unique_ptr<clang::ASTConsumer>
markSites(clang::CompilerInstance &, Session *,
          std::unique_ptr<clang::ASTConsumer> CodeGen);

} // namespace atomcc

#endif
