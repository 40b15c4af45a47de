// LLVM's C API cannot copy a function.

#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

extern "C" LLVMValueRef atomcc_clone_function(LLVMValueRef Original) {
  ValueToValueMapTy Copies;
  return wrap(CloneFunction(unwrap<Function>(Original), Copies));
}
