// RUN: %atomcc -fsyntax-only -Xclang -verify %s
// RUN: %clang -fplugin=%plugin -c -o %t.o -Xclang -verify %s

void syntax(void) {
#pragma clang atomic // expected-error {{missing option in '#pragma clang atomic'; expected 'no_remote_memory', }}
#pragma clang atomic no_remote(on) // expected-error {{unknown option 'no_remote' in '#pragma clang atomic'; expected 'no_remote_memory', }}
#pragma clang atomic skip_unchange(on) // expected-error {{did you mean 'skip_unchanged'?}}
#pragma clang atomic no_remote_memory(maybe) // expected-error {{invalid value 'maybe' for 'no_remote_memory'; expected 'on' or 'off'}}
#pragma clang atomic lowering(on) // expected-error {{invalid value 'on' for 'lowering'; expected 'auto', 'native' or 'cas'}}
#pragma clang atomic lowering("%0") // expected-error {{invalid value '"%0"'}}
#pragma clang atomic lowering() // expected-error {{missing value for 'lowering'}}
#pragma clang atomic no_remote_memory // expected-error {{missing '(' after 'no_remote_memory'}}
#pragma clang atomic no_remote_memory(on // expected-error {{missing ')' after the value of 'no_remote_memory'}}
#pragma clang atomic no_remote_memory(on) ; // expected-warning {{extra tokens in '#pragma clang atomic' are ignored}}
#pragma clang atomic lowering(fast) bad(on) // expected-error {{invalid value 'fast'}} expected-error {{unknown option 'bad'}}
  _Pragma("clang atomic lowering({)") // expected-error {{invalid value '{'}}
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma clang atomic no_remote_memory(on) ;
}
