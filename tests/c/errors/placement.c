// RUN: %atomcc -fsyntax-only -Xclang -verify %s
// RUN: %atomcc -c -o %t.o -Xclang -verify %s
// RUN: %atomcxx -xc++ -std=c++20 -fsyntax-only -Xclang -verify=expected,cxx %s

// expected-error@+1 {{'#pragma clang atomic' can only appear at the start of a compound statement}} expected-note@+1 {{'-fatomic=' covers a whole file}}
#pragma clang atomic no_remote_memory(on)

struct Record {
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}} expected-note {{remove}}
  int member;
};

enum Enumeration {
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}} expected-note {{remove}}
  ONE
};

int list[] = {
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}} expected-note {{remove}}
    1};

int mid_block(int n) { // expected-note 3 {{move it to the start of this block}}
  n++;
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}}
  if (n)
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}}
    n++;
  {
  }
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}}
  switch (n) { // expected-note {{move it}}
  case 0:
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}}
    break;
  }
  struct Local {
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}} expected-note {{remove}}
    int member;
  } local = {
#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}} expected-note {{remove}}
      1};
  return local.member;
}

#ifdef __cplusplus
namespace space {
#pragma clang atomic no_remote_memory(on) // cxx-error {{start of a compound statement}} cxx-note {{remove}}
}

extern "C" {
#pragma clang atomic no_remote_memory(on) // cxx-error {{start of a compound statement}} cxx-note {{remove}}
}

template <class T> struct Template {
#pragma clang atomic no_remote_memory(on) // cxx-error {{start of a compound statement}} cxx-note {{remove}}
  T method() {
#pragma clang atomic no_remote_memory(on)
    return T{
#pragma clang atomic no_remote_memory(on) // cxx-error {{start of a compound statement}} cxx-note {{remove}}
    };
  }
};

using Unevaluated = decltype([] {
#pragma clang atomic no_remote_memory(on)
});
#endif

// A well-placed pragma in code that has an error is not blamed.
void broken(void) {
  if (undeclared) { // expected-error {{undeclared}}
#pragma clang atomic no_remote_memory(on)
  }
}

#pragma clang atomic no_remote_memory(on) // expected-error {{start of a compound statement}} expected-note {{remove}}
