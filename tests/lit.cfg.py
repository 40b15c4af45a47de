"""lit's settings. `cargo test` passes `bin` and `llvm`; by hand they default to a debug build."""

import os
import subprocess
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params

root = Path(__file__).resolve().parent.parent
bin_dir = Path(parameters.get("bin", root / "target/debug"))
llvm_dir = Path(
    parameters.get("llvm")
    or subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()
)
sdk = root / "target/sdk"

config.name = "atomcc"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".c", ".cpp", ".cu", ".hip", ".ll", ".mlir", ".test"]
config.excludes = ["Inputs", "harness"]
config.test_source_root = str(root / "tests")
config.test_exec_root = str(bin_dir / "lit")
config.environment["PATH"] = os.pathsep.join([str(bin_dir), str(llvm_dir), os.environ["PATH"]])
for name in ("HOME", "CARGO_HOME", "RUSTUP_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

with_nvidia_tools = os.pathsep.join(
    [f"{sdk}/cuda/bin", f"{sdk}/nvdisasm/bin", config.environment["PATH"]]
)
amdgpu = "--target=amdgcn-amd-amdhsa -nogpulib -mcpu="
config.substitutions += [
    ("%atomcc", f"'{bin_dir}/atomcc'"),
    ("%atomcxx", f"'{bin_dir}/atomcxx'"),
    ("%plugin", f"'{bin_dir}/libatomcc_plugin.so'"),
    ("%clangxx", f"'{llvm_dir}/clang++'"),
    ("%clang", f"'{llvm_dir}/clang'"),
    ("%tags", f"'{sys.executable}' '{root}/tests/Inputs/tags.py'"),
    ("%hints", f"'{sys.executable}' '{root}/tests/Inputs/hints.py'"),
    ("%rows", f"'{sys.executable}' '{root}/tests/explain/Inputs/rows.py'"),
    ("%entries", f"'{sys.executable}' '{root}/tests/explain/Inputs/entries.py'"),
    ("%python", f"'{sys.executable}'"),
    ("%root", f"'{root}'"),
    ("%ptxas", f"'{sdk}/cuda/bin/ptxas'"),
    ("%nvcc", f"'{sdk}/nvcc/bin/nvcc'"),
    ("%nvdisasm", f"'{sdk}/nvdisasm/bin/nvdisasm'"),
    ("%with-nvidia-tools", f"env PATH='{with_nvidia_tools}'"),
    ("%new-cmake", f"'{root}/target/venv/new-cmake/cmake/data/bin/cmake'"),
    ("%cuda", f"--cuda-path='{sdk}/cuda' -Wno-unknown-cuda-version"),
    ("%hip7", f"--rocm-path='{sdk}/hip7'"),
    ("%hip", f"--rocm-path='{sdk}/hip/usr' -nogpulib -D__AMDGCN_WAVEFRONT_SIZE=64"),
    ("%gfx90a", f"{amdgpu}gfx90a"),
    ("%gfx942", f"{amdgpu}gfx942"),
    ("%x86", "--target=x86_64-linux-gnu"),
    ("%nvptx", "--target=nvptx64-nvidia-cuda --cuda-feature=+ptx88"),
]
