// Walks function bodies with Rust's scope stack, and brackets each site that
// Rust asks for with two calls to the mark function.

#ifndef ATOMCC_MARKER_H
#define ATOMCC_MARKER_H

#include "Bridge.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/DenseSet.h"

namespace atomcc {

class Marker {
public:
  Marker(clang::ASTContext &Context, Session *S) : Context(Context), S(S) {}

  /// Marks a function and those nested in it, unless that is already done.
  void mark(clang::FunctionDecl *F);

  /// Takes every mark out again.
  void undo();

private:
  struct Change {
    clang::Stmt **Slot;
    clang::Stmt *Original;
  };

  void walk(clang::Stmt *&Slot);
  void walkChildren(clang::Stmt *Node);
  void walkClass(clang::CXXRecordDecl *Class);
  void walkNested(clang::FunctionDecl *F);
  uint32_t siteOf(const clang::Stmt *Node);
  clang::Stmt *bracket(clang::Stmt *Node, uint32_t Site);
  clang::Expr *markCall(uint32_t Site, bool Ends, clang::SourceLocation At);

  clang::ASTContext &Context;
  Session *S;
  clang::FunctionDecl *MarkFunction = nullptr;
  bool OnHostSideOfHostDevice = false;
  bool InSite = false;
  llvm::DenseSet<const void *> Done;
  std::vector<Change> Changes;
  std::vector<clang::CapturedStmt *> Regions;
};

} // namespace atomcc

#endif
