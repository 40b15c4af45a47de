// What is known of the source apart from its syntax tree. It is keyed by
// locations, which a template shares with its instances, and every AST file
// keeps it, whichever declarations and bodies that file leaves out.

#ifndef ATOMCC_NOTES_H
#define ATOMCC_NOTES_H

#include "Bridge.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <optional>
#include <string>
#include <vector>

namespace clang {
class AttributedStmt;
class PragmaCommentDecl;
} // namespace clang

namespace atomcc {

/// Something around a piece of code that bears on its options.
struct Enclosure {
  enum Kind : char { Block = 'b', Attribute = 'a', Function = 'f' } Is;
  /// The end of a block that has pragmas, or the place of an attribute.
  clang::SourceLocation At = {};
  /// The attribute's options, with a space between them.
  std::string Words = {};

  /// The statement's `[[clang::atomic]]`, if it has one.
  static std::optional<Enclosure> of(const clang::AttributedStmt *);
};

class Notes {
public:
  Notes(clang::CompilerInstance &CI, Session *S) : CI(CI), S(S) {}

  /// Records what a local class, a lambda or a block literal is written in.
  void setEnclosures(const clang::Decl *D, llvm::ArrayRef<Enclosure>);

  /// Outermost first, and empty unless a pragma's block is among them.
  llvm::ArrayRef<Enclosure> enclosuresOf(const clang::Decl *D) const;

  /// Reads the notes of the AST files that were loaded since the last call.
  void deserialize();

private:
  void deserialize(const clang::PragmaCommentDecl *);

  clang::CompilerInstance &CI;
  Session *S;
  llvm::DenseMap<clang::SourceLocation, std::vector<Enclosure>> Enclosures;
  /// The enclosures of the next declaration from an AST file.
  std::vector<Enclosure> Incoming;
  std::optional<uint32_t> Generation;
  llvm::DenseSet<const clang::Decl *> Deserialized;
};

} // namespace atomcc

#endif
