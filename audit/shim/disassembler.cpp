// LLVM's C API gives only an instruction's text. This adds where it leads and
// which registers it reads and writes, and decodes without printing.

#include "Shim.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

struct Disassembler {
  MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCInstrInfo> Instructions;
  std::unique_ptr<MCContext> Context;
  std::unique_ptr<MCDisassembler> Decoder;
  std::unique_ptr<MCInstrAnalysis> Analysis;
  std::unique_ptr<MCInstPrinter> Printer;
  MCInst Last;
  uint64_t Address = 0;

  bool decode(ArrayRef<uint8_t> Bytes, uint64_t &Size) {
    return Decoder->getInstruction(Last, Size, Bytes, Address, nulls()) !=
           MCDisassembler::Fail;
  }

  // AMDGPU's decoder and printer crash on some bytes that are no instruction.
  bool decodeGuarded(ArrayRef<uint8_t> Bytes, uint64_t &Size) {
    bool IsValid = false;
    auto Try = [&] {
      if ((IsValid = decode(Bytes, Size)))
        Printer->printInst(&Last, Address, "", *Subtarget, nulls());
    };
    CrashRecoveryContext::Enable();
    return CrashRecoveryContext().RunSafely(Try) && IsValid;
  }
};

extern "C" {

Disassembler *atomcc_disassembler_new(const char *TripleName, const char *CPU,
                                      const char *Features) {
  [[maybe_unused]] static const bool Initialized =
      (InitializeAllTargetInfos(), InitializeAllTargetMCs(),
       InitializeAllDisassemblers(), true);
  Triple TT(TripleName);
  std::string Error;
  const Target *T = TargetRegistry::lookupTarget(TT, Error);
  if (!T)
    return nullptr;
  auto D = std::make_unique<Disassembler>();
  D->Registers.reset(T->createMCRegInfo(TT));
  D->Syntax.reset(T->createMCAsmInfo(*D->Registers, TT, D->Options));
  D->Subtarget.reset(T->createMCSubtargetInfo(TT, CPU, Features));
  D->Instructions.reset(T->createMCInstrInfo());
  D->Context = std::make_unique<MCContext>(
      TT, D->Syntax.get(), D->Registers.get(), D->Subtarget.get());
  D->Decoder.reset(T->createMCDisassembler(*D->Subtarget, *D->Context));
  D->Analysis.reset(T->createMCInstrAnalysis(D->Instructions.get()));
  D->Printer.reset(T->createMCInstPrinter(TT, 0, *D->Syntax, *D->Instructions,
                                          *D->Registers));
  if (!D->Decoder || !D->Analysis || !D->Printer)
    return nullptr;
  D->Printer->setPrintBranchImmAsAddress(true);
  return D.release();
}

void atomcc_disassembler_free(Disassembler *D) { delete D; }

void atomcc_decode(Disassembler *D, const uint8_t *Bytes, size_t Count,
                   uint64_t Address, Decoded *Out) {
  MCInst &I = D->Last = MCInst();
  D->Address = Address;
  uint64_t Size = 0;
  *Out = {};
  Out->IsValid = D->Subtarget->getTargetTriple().isAMDGPU()
                     ? D->decodeGuarded({Bytes, Count}, Size)
                     : D->decode({Bytes, Count}, Size);
  Out->Size = Size;
  MCInstrAnalysis &Analysis = *D->Analysis;
  if (!Out->IsValid)
    return Analysis.resetState();

  const MCInstrDesc &Description = D->Instructions->get(I.getOpcode());
  Out->Opcode = I.getOpcode();
  Out->Prefixes = I.getFlags();
  Out->MayLoad = Description.mayLoad();
  Out->MayStore = Description.mayStore();
  Out->IsCall = Analysis.isCall(I);
  Out->IsReturn = Analysis.isReturn(I);
  Out->IsBranch = Analysis.isBranch(I);
  if (Out->IsCall || Out->IsBranch) {
    Out->IsConditional = Analysis.isConditionalBranch(I);
    Out->HasTarget = Analysis.evaluateBranch(I, Address, Size, Out->Target);
    Out->IsIndirect = !Out->HasTarget;
  }
  if (!Out->HasTarget && Out->MayLoad) {
    auto Slot = Analysis.evaluateMemoryOperandAddress(I, D->Subtarget.get(),
                                                      Address, Size);
    Out->HasTarget = Slot.has_value();
    Out->Target = Slot.value_or(0);
  }
  Analysis.updateState(I, Address);
}

void atomcc_decoded_text(Disassembler *D, void *State, Visit<char> Visit) {
  SmallString<64> Text;
  raw_svector_ostream Stream(Text);
  D->Printer->printInst(&D->Last, D->Address, "", *D->Subtarget, Stream);
  Visit(State, Text.data(), Text.size());
}

void atomcc_decoded_operands(Disassembler *D, void *State,
                             Visit<Operand> Visit) {
  const MCInstrDesc &Description = D->Instructions->get(D->Last.getOpcode());
  SmallVector<Operand> Operands;
  auto Add = [&](MCRegister Register, bool IsWritten, bool IsImplicit) {
    if (Register && Register.id() < D->Registers->getNumRegs() &&
        !D->Registers->isConstant(Register))
      Operands.push_back({Register.id(), IsWritten, IsImplicit});
  };
  for (unsigned At = 0; At != D->Last.size(); ++At)
    if (const MCOperand &Written = D->Last.getOperand(At); Written.isReg())
      Add(Written.getReg(), At < Description.getNumDefs(), false);
  for (MCPhysReg Register : Description.implicit_defs())
    Add(Register, true, true);
  for (MCPhysReg Register : Description.implicit_uses())
    Add(Register, false, true);
  Visit(State, Operands.data(), Operands.size());
}

uint32_t atomcc_register_count(const Disassembler *D) {
  return D->Registers->getNumRegs();
}

const char *atomcc_register_name(const Disassembler *D, uint32_t Register) {
  return D->Registers->getName(Register);
}

void atomcc_register_units(const Disassembler *D, uint32_t Register,
                           void *State, Visit<uint32_t> Visit) {
  SmallVector<uint32_t> Units;
  for (MCRegUnit Unit : D->Registers->regunits(Register))
    Units.push_back(static_cast<uint32_t>(Unit));
  Visit(State, Units.data(), Units.size());
}
}
