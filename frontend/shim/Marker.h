// Walks function bodies with Rust's scope stack, and puts calls to the mark
// function at each site that Rust asks for.

#ifndef ATOMCC_MARKER_H
#define ATOMCC_MARKER_H

#include "Notes.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/DenseSet.h"

namespace clang {
class OMPExecutableDirective;
} // namespace clang

namespace atomcc {

/// Defines `slotOf` for a member that has no setter. An explicit instantiation
/// may name a private one.
template <class Class, clang::Stmt *Class::*Member> struct PrivateSlot {
  friend clang::Stmt *&slotOf(Class &Object) { return Object.*Member; }
};

/// Makes marked nodes. Apart from the marks, each has the IR of the original.
class MarkBuilder {
public:
  explicit MarkBuilder(clang::ASTContext &Context) : Context(Context) {}

  clang::Stmt *bracket(clang::Stmt *Node, uint32_t Site,
                       bool KeepsValue = true);
  clang::Stmt *precede(clang::Stmt *Node, uint32_t Site);
  /// Marks the address of a use, or that of the variable which it lies in.
  clang::Expr *name(clang::Expr *Use, uint32_t Site, clang::VarDecl *Whole);
  /// Marks an operator's object once that is evaluated. With Split, the
  /// operator sees a plain type, but its load and its store stay atomic.
  clang::Expr *object(clang::Expr *Object, uint32_t Code, bool Split);

private:
  enum Phase { Begin, End, Name, Operator };

  clang::Expr *call(uint32_t Site, Phase, clang::SourceLocation At,
                    clang::Expr *Address = nullptr);
  clang::Expr *sequence(clang::Expr *Original,
                        llvm::ArrayRef<clang::Expr *> Parts, unsigned Result);
  clang::FunctionDecl *declare();

  clang::ASTContext &Context;
  clang::FunctionDecl *Function = nullptr;
};

class Marker {
public:
  Marker(clang::ASTContext &Context, Session *S, const Notes &Noted)
      : Context(Context), S(S), Noted(Noted), Build(Context) {}

  /// Marks the code of a function, a block literal or a variable,
  /// with the options of the place where it is written, unless that is done.
  void mark(clang::Decl *D);

  /// Takes every mark out again.
  void undo();

private:
  /// What a node is to its parent.
  enum Role { Operand, Whole, Statement };

  struct Change {
    clang::Stmt **Slot;
    clang::Stmt *Original;
  };

  /// These two tell whether a hinted name in there still lacks its expression.
  bool walk(clang::Stmt *&Slot, Role = Whole);
  bool walkChildren(clang::Stmt *Node);
  /// Tells whether Slot is the head of a loop, and then has walked it.
  bool walkLoop(clang::Stmt *&Slot);
  void walkClass(clang::CXXRecordDecl *Class);
  void walkNested(clang::Decl *D);
  void walkInPlace(clang::Decl *D);
  /// Runs Walk inside all that D is written in, unless Code is done.
  void inPlaceOf(clang::Decl *D, const void *Code,
                 llvm::function_ref<void()> Walk);
  void walkCode(clang::Decl *D);
  void walkType(const clang::TypeSourceInfo *Written);
  void walkTypeIn(const clang::Stmt *Node);
  void walkSize(const clang::VariableArrayType *Array);
  void walkDirective(clang::OMPExecutableDirective *Directive);
  /// Whether Node is a directive that hands pointers to its region in a call,
  /// and can take marks around that.
  bool forks(const clang::Stmt *Node) const;
  void walkClauseOperands(clang::Stmt::child_range Operands);
  /// Finds the code that Node runs but that may be written under other pragmas.
  void findDetached(clang::Stmt *Node);
  void enter(const Enclosure &Around);

  /// The node, or a marked copy if it is an operator that Clang miscompiles.
  clang::Stmt *checkOperator(clang::Stmt *Node);

  uint32_t siteOf(const clang::Stmt *Node);
  uint32_t ask(ConstructKind Kind, clang::SourceLocation At,
               llvm::StringRef Detail = {});

  /// A marked copy of Node, if a hinted name starts there.
  clang::Expr *markName(clang::Stmt *Node);
  clang::VarDecl *constantReferent(const clang::Stmt *Node) const;
  /// Whether Node is a variable that a block around it has set from a name.
  bool isDerived(const clang::Stmt *Node) const;
  /// Source is a child of Parent that uses a name, and may be stored by it.
  void noteDerived(clang::Stmt *Parent, clang::Stmt **Source);
  /// Tells whether the closure may hold a pointer from a name.
  bool walkCaptures(clang::LambdaExpr *Lambda);

  /// If Parent passes on the address of a float member, marks the struct's.
  void markAlignment(const clang::Stmt *Parent, clang::Stmt *Child);

  void replace(clang::Stmt *&Slot, clang::Stmt *Marked);

  clang::ASTContext &Context;
  Session *S;
  const Notes &Noted;
  MarkBuilder Build;
  Side Where = Side::Here;
  bool InSite = false, InPlainCapture = false;
  /// CodeGen looks for the directives in an OpenMP region, so none is marked.
  bool InRegion = false;
  /// The ends of the blocks with cache hints that the walk is in.
  std::vector<Loc> HintedBlocks;
  /// Whether the walk is in code that OpenMP made of nodes already walked.
  bool InGeneratedCode = false;
  const clang::Expr *TailCall = nullptr;
  /// The statement whose value the innermost statement expression has.
  const clang::Expr *Result = nullptr;
  /// The body of the function, block or OpenMP region: no jump leaves it.
  const clang::Stmt *JumpScope = nullptr;
  /// Up to this node, the walk is in loops that CodeGen takes as part of an
  /// attribute or a directive.
  const clang::Stmt *LoopBody = nullptr;
  unsigned NamesMarked = 0;
  llvm::DenseSet<const void *> Done, WithNames;
  /// The variables that were set from a name, each with the innermost of those.
  llvm::DenseMap<const clang::Decl *, Loc> Derived;
  /// Block literals and uses of member initializers, to walk in their place.
  llvm::SmallVector<clang::Stmt *> Detached;
  llvm::DenseMap<const clang::Stmt *, clang::Stmt *> Replacements;
  std::vector<Change> Changes;
  std::vector<clang::CapturedStmt *> Regions;
};

} // namespace atomcc

#endif
