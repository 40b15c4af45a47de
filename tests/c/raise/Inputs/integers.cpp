#include "integers.h"
#include "driver.h"

template <class T> const Loop<T> loops[] = {
    NAMED(WRITES, add), NAMED(WRITES, subtract), NAMED(WRITES, clear), NAMED(WRITES, set),
    NAMED(WRITES, toggle), NAMED(WRITES, add_volatile), NAMED(WRITES, add_until_done),
    NAMED(WRITES, set_until_done), NAMED(WRITES, choose_least), NAMED(WRITES, choose_greatest),
    NAMED(WRITES, builtin_least),
    NAMED(KEEPS_LEAST, least),
    NAMED(KEEPS_LEAST, least_did_i_win),
    NAMED(KEEPS_LEAST, least_then_act), NAMED(KEEPS_GREATEST, greatest_with_break),
    NAMED(KEEPS_LEAST, least_tested_first), NAMED(KEEPS_LEAST, least_if_changed),
    NAMED(KEEPS_GREATEST, greatest_until_done), NAMED(KEEPS_LEAST, least_after_acquire),
    NAMED(WRITES, least_of_constant), NAMED(WRITES, least_ties),
#if __has_include(<atomic>)
    NAMED(WRITES, library_greatest), NAMED(KEEPS_GREATEST, greatest_of_atomic),
    NAMED(KEEPS_GREATEST, greatest_by_functor),
#endif
#ifdef NEAR_MISSES
    NAMED(NEAR_MISS, not_reversed), NAMED(NEAR_MISS, not_bounded), NAMED(NEAR_MISS, not_other_value),
    NAMED(NEAR_MISS, not_if_unequal), NAMED(NEAR_MISS, not_two_tests),
    NAMED(NEAR_MISS, not_tested_once), NAMED(NEAR_MISS, not_tested_late),
    NAMED(NEAR_MISS, not_low_bits), NAMED(NEAR_MISS, not_wider_operand),
    NAMED(NEAR_MISS, not_chosen_operand), NAMED(NEAR_MISS, not_stale_test),
    NAMED(NEAR_MISS, not_done_on_failure), NAMED(NEAR_MISS, not_counted),
#endif
};

template <class... Types> void check_each() { (check(loops<Types>), ...); }
int main() { check_each<TYPES>(); }
