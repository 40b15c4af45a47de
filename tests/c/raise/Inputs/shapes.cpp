// The libraries' loops, reached through a pragma in their caller.

#include "driver.h"
#include "library/shapes.h"

#define CALL(name, function)                                                                       \
  template <class Shape, class T> long name(T *p, T v) {                                           \
    _Pragma("clang atomic ignore_nans(on)") return digest(Shape::function(p, v));                  \
  }
CALL(sum, add) CALL(least, min) CALL(most, max)

#define SHAPE(Shape)                                                                               \
  {#Shape " add", WRITES, sum<Shape, T>}, {#Shape " min", WRITES, least<Shape, T>},                \
      {#Shape " max", WRITES_GREATEST, most<Shape, T>}
template <class T> const Loop<T> loops[] = {SHAPE(Punned), SHAPE(Asking), SHAPE(Closures), SHAPE(Rotated)};

template <class... Types> void check_each() { (check(loops<Types>), ...); }
int main() { check_each<TYPES>(); }
