// A program with no atomics: Lua sorts, joins and counts some strings.

#include "lauxlib.h"
#include "lualib.h"

static const char SCRIPT[] =
    "local words, seen, distinct = {}, {}, 0\n"
    "for i = 1, 200000 do words[i] = tostring(i * 7919 % 100003) end\n"
    "table.sort(words)\n"
    "for word in table.concat(words, ' '):gmatch('%d+') do\n"
    "  if not seen[word] then seen[word], distinct = true, distinct + 1 end\n"
    "end\n"
    "print(distinct, words[1000])\n";

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  return luaL_dostring(lua, SCRIPT);
}
