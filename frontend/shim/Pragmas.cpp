// Hands Rust each pragma's tokens, and the facts that tell where it stands.
// The parser never sees a trace of our pragmas, so they change no syntax rule.

#include "Notes.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/StringSaver.h"

using namespace clang;

namespace atomcc {
namespace {

// The preprocessor has room for one watcher, and no getter for it. An explicit
// instantiation may name a private member.
using TokenWatcher = llvm::unique_function<void(const Token &)>;
TokenWatcher takeTokenWatcher(Preprocessor &PP);
template <TokenWatcher Preprocessor::*Watcher> struct WatcherTaker {
  friend TokenWatcher takeTokenWatcher(Preprocessor &PP) {
    return std::move(PP.*Watcher);
  }
};
template struct WatcherTaker<&Preprocessor::OnToken>;

TokenKind kindOf(const Token &Tok) {
  switch (Tok.getKind()) {
  case tok::l_brace:
    return TokenKind::OpenBrace;
  case tok::r_brace:
    return TokenKind::CloseBrace;
  case tok::identifier:
    return TokenKind::Identifier;
  case tok::annot_pragma_openmp:
  case tok::annot_pragma_openacc:
    return TokenKind::Directive;
  default:
    return Tok.isAnnotation() ? TokenKind::Annotation : TokenKind::Other;
  }
}

class Handler : public PragmaHandler {
public:
  Handler(StringRef Name, Session *S) : PragmaHandler(Name), S(S) {}

  // Macros are not expanded, as they would not be in -E output.
  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &Tok) override {
    llvm::BumpPtrAllocator Memory;
    llvm::StringSaver Strings(Memory);
    SmallVector<PragmaToken> Tokens;
    for (; Tok.isNot(tok::eod); PP.LexUnexpandedToken(Tok))
      Tokens.push_back({Strings.save(PP.getSpelling(Tok)),
                        {raw(Tok.getLocation()), raw(Tok.getEndLoc())}});
    atomcc_pragma(S, {raw(Introducer.Loc), Tokens.back().At.End}, Tokens.data(),
                  Tokens.size());
  }

private:
  Session *S;
};

class PragmaReader : public ASTConsumer {
public:
  PragmaReader(CompilerInstance &CI, std::shared_ptr<Session> S,
               std::shared_ptr<Notes> Noted)
      : CI(CI), S(std::move(S)), Noted(std::move(Noted)) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      place(D);
    return true;
  }

  void HandleInterestingDecl(DeclGroupRef) override {}
  void HandleInlineFunctionDefinition(FunctionDecl *D) override { place(D); }

  void HandleTagDeclDefinition(TagDecl *D) override {
    atomcc_node_ends_at(S.get(), raw(D->getBraceRange().getEnd()), Node::Other,
                        nullptr);
  }

  // A lambda can stand where no declaration leads, as in the template
  // arguments of an explicit instantiation.
  void HandleTranslationUnit(ASTContext &Context) override {
    if (atomcc_has_unplaced_pragmas(S.get()))
      for (CXXRecordDecl *Class : classesOf(Context))
        if (Class->isLambda() && !Class->isFromASTFile())
          for (Decl *Member : Class->noload_decls())
            findBraces(CI, S.get(), *Noted, Member);
    atomcc_place_pragmas(S.get());
  }

private:
  void place(Decl *D) {
    // A local function waits for the one around it, whose names it can use.
    if (!D->getParentFunctionOrMethod() &&
        atomcc_has_unplaced_pragmas(S.get())) {
      // An instance may lack what an `if constexpr` discarded.
      auto *F = dyn_cast<FunctionDecl>(D);
      Decl *Pattern = F ? F->getTemplateInstantiationPattern() : nullptr;
      findBraces(CI, S.get(), *Noted, Pattern ? Pattern : D);
    }
    atomcc_place_pragmas(S.get());
  }

  CompilerInstance &CI;
  std::shared_ptr<Session> S;
  std::shared_ptr<Notes> Noted;
};

} // namespace

std::unique_ptr<ASTConsumer> readPragmas(CompilerInstance &CI,
                                         std::shared_ptr<Session> S,
                                         std::shared_ptr<Notes> Noted) {
  Preprocessor &PP = CI.getPreprocessor();
  // Coverage mapping has a watcher too, and asks for the tokens of directives
  // and macro calls as well. Only the parser's tokens are counted.
  PP.setTokenWatcher([S = S.get(), &PP, WantsAll = false,
                      Other = takeTokenWatcher(PP),
                      Count = PP.getTokenCount()](const Token &Tok) mutable {
    if (Other)
      Other(Tok);
    if (std::exchange(Count, PP.getTokenCount()) == PP.getTokenCount())
      return;
    if (WantsAll || Tok.isOneOf(tok::l_brace, tok::r_brace))
      WantsAll = atomcc_token(S, raw(Tok.getLocation()), kindOf(Tok));
  });
  for (StringRef Name : {"atomic", "cache_hint"})
    PP.AddPragmaHandler("clang", new Handler(Name, S.get()));
  return std::make_unique<PragmaReader>(CI, std::move(S), std::move(Noted));
}

} // namespace atomcc
