#include "Notes.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExternalASTSource.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace atomcc {

/// There is a note for each enclosure, with its kind and words, and then one
/// for what they enclose.
static constexpr StringRef EnclosureNote = "atomcc within ";
static constexpr StringRef EnclosedNote = "atomcc enclosed";

// A comment pragma is the one declaration that every kind of AST file keeps,
// with its location, and that CodeGen ignores.
void atomcc_clang_serialize_note(CompilerInstance *CI, Loc At, Text Note) {
  if (CI->getPreprocessor().TUKind == TU_Complete &&
      !CI->getLangOpts().isCompilingModule())
    return;
  ASTContext &Context = CI->getASTContext();
  TranslationUnitDecl *Unit = Context.getTranslationUnitDecl();
  auto *Comment =
      PragmaCommentDecl::Create(Context, Unit, location(At), PCK_User, Note);
  // A reduced BMI drops what the global module fragment owns and nothing uses.
  if (Comment->getOwningModule())
    Comment->setLocalOwningModule(nullptr);
  Comment->setModuleOwnershipKind(Decl::ModuleOwnershipKind::Unowned);
  Unit->addDecl(Comment);
}

std::optional<Enclosure> Enclosure::of(const AttributedStmt *Node) {
  // Of several, Clang heeds the last.
  for (const Attr *Written : llvm::reverse(Node->getAttrs()))
    if (const auto *Atomic = dyn_cast<AtomicAttr>(Written)) {
      auto Words = llvm::map_range(Atomic->atomicOptions(), [](auto Option) {
        return StringRef(AtomicAttr::ConvertConsumedOptionToStr(Option));
      });
      return Enclosure{Attribute, Atomic->getLocation(),
                       llvm::join(Words, " ")};
    }
  return std::nullopt;
}

void Notes::setEnclosures(const Decl *D, ArrayRef<Enclosure> Around) {
  auto IsBlock = [](const Enclosure &E) { return E.Is == Enclosure::Block; };
  if (llvm::none_of(Around, IsBlock) ||
      !Enclosures.try_emplace(D->getLocation(), Around.vec()).second)
    return;
  for (const Enclosure &E : Around)
    atomcc_clang_serialize_note(
        &CI, raw(E.At),
        StringRef((EnclosureNote + Twine(char(E.Is)) + E.Words).str()));
  atomcc_clang_serialize_note(&CI, raw(D->getLocation()), EnclosedNote);
}

ArrayRef<Enclosure> Notes::enclosuresOf(const Decl *D) const {
  auto Found = Enclosures.find(D->getLocation());
  if (Found == Enclosures.end())
    return {};
  return Found->second;
}

void Notes::deserialize() {
  ASTContext &Context = CI.getASTContext();
  ExternalASTSource *Files = Context.getExternalSource();
  if (!Files || Generation == Files->getGeneration())
    return;
  Generation = Files->getGeneration();
  TranslationUnitDecl *Unit = Context.getTranslationUnitDecl();
  SmallVector<Decl *> Found(Unit->noload_decls());
  Files->FindExternalLexicalDecls(
      Unit, [](Decl::Kind K) { return K == Decl::PragmaComment; }, Found);
  for (Decl *D : Found)
    if (auto *Note = dyn_cast<PragmaCommentDecl>(D))
      if (Note->isFromASTFile() && Deserialized.insert(Note).second)
        deserialize(Note);
}

void Notes::deserialize(const PragmaCommentDecl *Note) {
  StringRef Content = Note->getArg();
  SourceLocation At = Note->getLocation();
  if (Content == EnclosedNote)
    Enclosures.try_emplace(At, std::exchange(Incoming, {}));
  else if (Content.consume_front(EnclosureNote) && !Content.empty())
    Incoming.push_back(
        {Enclosure::Kind(Content.front()), At, Content.drop_front().str()});
  else
    atomcc_deserialize_note(S, raw(At), Note->getArg());
}

} // namespace atomcc
