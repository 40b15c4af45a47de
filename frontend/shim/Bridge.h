// The calls between the shim and Rust. src/entry.rs and src/bridge/ mirror this
// file, and Layout.def holds both sides to one layout of the types.

#ifndef ATOMCC_BRIDGE_H
#define ATOMCC_BRIDGE_H

#include "clang/Basic/SourceLocation.h"
#include "llvm-c/Types.h"
#include "llvm/ADT/StringRef.h"

#include <memory>
#include <vector>

namespace clang {
class ASTConsumer;
class ASTContext;
class CodeGenerator;
class CompilerInstance;
class CXXRecordDecl;
class Decl;
class FunctionDecl;
class QualType;
class Type;
class ValueDecl;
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

enum class TokenKind : uint8_t {
  Other,
  OpenBrace,
  CloseBrace,
  Identifier,
  Annotation,
  Directive,
};

struct PragmaToken {
  Text Spelling;
  Span At;
};

struct Edit {
  Span At;
  Text Replacement;
};

enum class Level : uint8_t {
  Note,
  FlagWarning,
  PragmaWarning,
  Warning,
  Error,
  NewPragmaWarning,
  NewWarning,
  LoneNote
};

struct Compile {
  bool PrintsIR, PrecedesLTO, LinksBitcode;
  bool RemoteMemory, FineGrainedMemory, IgnoreDenormalMode;
  bool Sanitizes;
};

enum class ConstructKind : uint8_t {
  AtomicBuiltin,
  OtherBuiltin,
  AtomicOperator,
  OpenMPAtomic,
  Call,
  WrittenElsewhere,
  HintedExpression,
  OpenMPCritical,
  AlignedStruct,
};

/// Source code that may become an atomic instruction.
struct Construct {
  ConstructKind Kind;
  Loc At;
  /// The memory scope of an AtomicBuiltin; the name of an OtherBuiltin; the
  /// alignment of an AlignedStruct.
  Text Detail;
};

enum class Number : uint8_t {
  Other,
  Bool,
  Signed,
  Unsigned,
  Pointer,
  Floating,
  Complex,
};

/// A compound assignment, `++` or `--` on an `_Atomic` object.
struct OperatorFacts {
  Text Spelling;
  Number Object, Computed;
  bool Widens, IsPostfix, ChecksOverflow, BooleanOperand, ExactOperand;
};

/// What the syntax tree says of a loop.
struct LoopFacts {
  bool Suspends, HasSideEntry;
  /// The parts of its OpenMP directive, and whether -fopenmp-simd ignores them.
  bool IsTarget, IsParallel, IsTeams, IsDistribute, SimdOnly;
};

/// Where a CUDA or HIP function runs, as seen from this side of the compile.
enum class Side : uint8_t { Here, HostOfBoth, Elsewhere };

enum class Node : uint8_t { Other, Block, FunctionBody };

enum class TypeKind : uint8_t { Other, Pointer, Array, Class, Unknown };

/// A variable or member that a cache hint might name, or what one points to.
struct Variable {
  Text Name;
  /// The same in every instance of a template. Nowhere if only those have it.
  Loc Declared = 0;
  TypeKind Ty = TypeKind::Other;
  bool IsMember = false, IsPolymorphic = false;
  Text Class;
  /// Canonical, and no reference.
  const clang::Type *TypeId = nullptr;
};

/// A variable as part of an object. Size is 0 where it is not known.
struct Field {
  Variable Is;
  int64_t Offset = 0, Size = 0;
  bool IsReference = false, IsPublic = true;
};

enum class Receiver : uint8_t { None, Object, Closure };

/// A function's definition.
struct Definition {
  Text File;
  Loc Begin, BodyEnd;
  bool IsInlineOrTemplate, InSystemHeader, TakesLocalType, IsNoInline;
  Receiver This;
};

/// The names that are visible at the start of a block.
class Names;

class Notes;

extern "C" {
// In src/entry.rs.
Session *atomcc_session_new(clang::CompilerInstance *, const Compile *,
                            const Text *Flags, size_t Count);
void atomcc_session_free(Session *);
bool atomcc_forbids_ignoring_denormals(Session *);
bool atomcc_needs_places(Session *);

/// After a false answer, Rust wants no token before the next brace.
bool atomcc_token(Session *, Loc, TokenKind);
void atomcc_pragma(Session *, Span Whole, const PragmaToken *, size_t Count);
bool atomcc_has_unplaced_pragmas(Session *);
/// Tells whether the node is a block that starts with a pragma.
bool atomcc_node_ends_at(Session *, Loc, Node, Names *);
void atomcc_place_pragmas(Session *);
void atomcc_deserialize_note(Session *, Loc BlockEnd, Text Note);

bool atomcc_wants_marks(Session *);
void atomcc_start_function(Session *, Loc Begin, Loc End);
/// Begin is nowhere if only a nested function of the block will be walked.
bool atomcc_enter_block(Session *, Loc Begin, Loc End, Side);
void atomcc_enter_attribute(Session *, Loc, const Text *Words, size_t Count);
bool atomcc_wants_loop(Session *, Loc BodyEnd);
uint32_t atomcc_enter_loop(Session *, Loc, Loc BodyEnd, const LoopFacts *);
void atomcc_enter_nested_function(Session *);
void atomcc_leave(Session *);
uint32_t atomcc_site(Session *, const Construct *, Side);
uint32_t atomcc_name_site(Session *, const Variable *, Loc Use);
uint32_t atomcc_operator(Session *, Loc, const OperatorFacts *, bool *Split);
void atomcc_mark_function(Text *Name);

void atomcc_resolve_marks(Session *, LLVMModuleRef, clang::CodeGenerator *);
void atomcc_annotate_ir(Session *, LLVMModuleRef);
void atomcc_add_passes(Session *, llvm::PassBuilder *);

// In Host.cpp.
void atomcc_clang_report(clang::CompilerInstance *, Level, Loc, Text Message,
                         const Edit *, size_t Count);
void atomcc_clang_locate(clang::CompilerInstance *, Loc, void *Out,
                         void (*Store)(void *, Text, uint32_t, uint32_t));
Loc atomcc_clang_expansion(clang::CompilerInstance *, Loc);
Loc atomcc_clang_find(clang::CompilerInstance *, Text File, uint32_t Line,
                      uint32_t Column);
bool atomcc_clang_definition(clang::CodeGenerator *, Text Symbol, Definition *);

// In Fields.cpp.
void atomcc_clang_list_fields(const Variable *Object, void *Out,
                              void (*Add)(void *, const Field *));
void atomcc_clang_element(clang::CompilerInstance *, const Variable *, Field *);
const clang::Type *atomcc_clang_member_type(const Variable *Object, Text Name);

// In Miscompiles.cpp.
Loc atomcc_clang_find_call(clang::CodeGenerator *, Text Caller, Text Callee,
                           size_t Index, size_t Count);

// In Notes.cpp.
void atomcc_clang_serialize_note(clang::CompilerInstance *, Loc, Text Note);

// In Placement.cpp.
bool atomcc_clang_look_up(Names *, Text Name, bool InThis, Variable *);
void atomcc_clang_list_names(Names *, void *Out,
                             void (*Add)(void *, const Variable *,
                                         bool InSystemHeader));
}

/// The end of a function's outermost block, which may be a try block.
clang::SourceLocation bodyEnd(const clang::FunctionDecl *);

/// Every class so far. No callback of Clang's brings those of lambdas.
std::vector<clang::CXXRecordDecl *> classesOf(clang::ASTContext &);

Variable describe(const clang::ValueDecl *);
Variable describe(clang::QualType);

/// Tells Rust where the nodes in a declaration end, and what is in scope there.
void findBraces(clang::CompilerInstance &, Session *, Notes &, clang::Decl *);

/// Reads the pragmas, and finds their blocks as declarations are parsed.
std::unique_ptr<clang::ASTConsumer> readPragmas(clang::CompilerInstance &,
                                                std::shared_ptr<Session>,
                                                std::shared_ptr<Notes>);

/// Shows CodeGen a syntax tree with marks around each atomic site.
std::unique_ptr<clang::ASTConsumer>
markSites(clang::CompilerInstance &, Session *, Notes &,
          std::unique_ptr<clang::ASTConsumer> CodeGen);

} // namespace atomcc

#endif
