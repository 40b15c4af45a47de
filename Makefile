# Each target first installs the Debian packages that it lacks.

BUILD_PACKAGES = clang-22 gcc libclang-22-dev lld-22 llvm-22-dev llvm-22-tools
TEST_PACKAGES = clang-format-22 clang-tools-22 git libclang-rt-22-dev libomp-22-dev python3-venv \
	shellcheck
TEST_PACKAGES += libc++-22-dev libc++abi-22-dev libstdc++-12-dev-arm64-cross \
	libstdc++-12-dev-riscv64-cross
TEST_PACKAGES += libtbb-dev mlir-22-tools
TEST_PACKAGES += patch
TEST_PACKAGES += chromium
TEST_PACKAGES += gcc-aarch64-linux-gnu gcc-riscv64-linux-gnu libc6-dev-arm64-cross \
	libc6-dev-riscv64-cross qemu-user
TEST_PACKAGES += ccache clang-tidy-22 clangd-22 cmake distcc libopenmpi-dev ninja-build sccache

VENV = target/venv
SDK = target/sdk
SOURCES = git ls-files --cached --others --exclude-standard

.PHONY: build demo test lint bench matrix test-tools

build:
	@scripts/install-packages $(BUILD_PACKAGES)
	cargo build --release --locked

demo: build
	@examples/demo target/release

test: export ATOMCC_WERROR = 1
test: lint
	cargo test --workspace --locked

lint: export ATOMCC_WERROR = 1
lint: test-tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	$(SOURCES) '*/shim/*' '*/routines/*' | xargs clang-format-22 --dry-run --Werror
	$(SOURCES) | xargs grep -slE '^#!/usr/bin/env bash' | xargs shellcheck
	$(VENV)/bin/ruff check --quiet
	$(VENV)/bin/ruff format --quiet --check
	$(VENV)/bin/mypy

bench: build
	@scripts/install-packages libomp-22-dev libtbb-dev python3
	python3 benches/run.py $(ONLY)

# Every case of the comparison with llc; then a sample with more variety, and on every processor.
COMPARE = PATH="target/release:$$(llvm-config-22 --bindir):$$PATH" \
	python3 -B tests/matrix/compare.py --ptxas $(SDK)/cuda/bin/ptxas \
	--nvdisasm $(SDK)/nvdisasm/bin/nvdisasm
matrix: build test-tools
	$(COMPARE)
	$(COMPARE) --varied --sample 200
	$(COMPARE) --every-processor --sample 100

# Assembles the kernels anywhere, and runs and times them where there is an NVIDIA GPU.
.PHONY: gpu-check
gpu-check: build test-tools
	benches/gpu/check target/release/atomcc $(SDK)/cuda target/gpu-check

# Other people's programs, built with atomcc. Each takes minutes.
.PHONY: check-projects check-csmith
WITH_ATOMCC = PATH="$(CURDIR)/target/release:$$(llvm-config-22 --bindir):$$PATH"

check-projects: build
	@scripts/install-packages bzip2 xz-utils
	$(WITH_ATOMCC) tests/field/projects target/field

check-csmith: build
	@scripts/install-packages csmith libcsmith-dev python3
	$(WITH_ATOMCC) python3 -B tests/field/csmith.py --failures target/field/csmith

.PHONY: picture
picture: build test-tools
	cd examples && PATH="../$(SDK)/cuda/bin:../$(SDK)/nvdisasm/bin:$$PATH" \
		../target/release/atomtool explain particles.c --format html \
		--compare sm_80,gfx90a,gfx942,znver4 -- -O2 > ../target/report.html
	python3 -B tests/explain/Inputs/browser.py target/report.html docs/report.png light
	target/release/atomcc -O2 -pthread -fatomic-profile examples/server.c -o target/server
	ATOMCC_PROFILE=target/server.profile target/server
	cd examples && ../target/release/atomtool profile ../target/server.profile --format html \
		> ../target/profile.html
	python3 -B tests/explain/Inputs/browser.py target/profile.html docs/profile.png light

test-tools:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@test -x $(VENV)/bin/mypy || { /usr/bin/python3 -m venv $(VENV) && \
		$(VENV)/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0; }
	@test -x $(VENV)/bin/jsonschema || $(VENV)/bin/pip install --quiet jsonschema==4.25.1
	@test -d $(VENV)/new-cmake || $(VENV)/bin/pip install --quiet --target $(VENV)/new-cmake cmake==4.5.1
	@scripts/fetch-gpu-sdks $(VENV)/bin/python $(SDK)

PREFIX ?= $(HOME)/.local

.PHONY: install deb check-install check-conda

install: build
	packaging/install target/release '$(DESTDIR)$(PREFIX)'

deb: build
	@scripts/install-packages dpkg-dev
	packaging/deb target/release target/debian

# Each of these builds everything afresh, which takes minutes.
check-install: deb test-tools
	tests/installation/deb target/debian
	tests/installation/cargo

check-conda: test-tools
	tests/installation/conda target/conda
