#include "support.h"

#include "common/policy/exit_policy.h"
#include "common/policy/start_policy.h"

static const struct {
    struct exit_facts facts;
    enum exit_action action;
} POLICY[] = {
    {{.active_cards = 1}, HAND_OFF_CARDS},
    {{.card_bytes = HANDOFF_CARD_LIMIT, .pinned_bytes = HANDOFF_PINNED_LIMIT}, HAND_OFF_CARDS},
    {{.card_bytes = HANDOFF_CARD_LIMIT + 1}, LEAVE_TO_DRIVER},
    {{.pinned_bytes = HANDOFF_PINNED_LIMIT + 1}, LEAVE_TO_DRIVER},
    {{.orphans_unsafe = true, .active_cards = 1}, LEAVE_TO_DRIVER},
    {{.orphans_unsafe = true, .active_cards = 2}, RESET_CARDS},
    {{.no_helper = true, .active_cards = 2, .host_visible = true}, LEAVE_TO_DRIVER},
    {{.busy = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.shared = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.slurm_step = true, .handlers_follow = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_RESET, .shared = true, .active_cards = 1}, LEAVE_TO_DRIVER},
    {{.mps = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_HANDOFF, .card_bytes = SIZE_MAX, .slurm_step = true}, HAND_OFF_ALL},
    {{.mode = EXIT_HANDOFF, .shared = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_RESET, .active_cards = 1}, RESET_CARDS},
    {{.mode = EXIT_RESET}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_DRIVER, .active_cards = 2}, LEAVE_TO_DRIVER},
};

TABLE_TEST(the_policy_chooses, ROWS(POLICY))
{
    struct exit_choice choice = exit_choose(&POLICY[_i].facts);
    ck_assert_int_eq(choice.action, POLICY[_i].action);
    ck_assert_int_ne(choice.reason, CAUSE_NONE);
}

static const struct {
    struct visibility_facts facts;
    enum visibility verdict;
} CHANGES[] = {
    {{{0}, {"0", "PCI_BUS_ID"}, 1, 0, ""}, SAME_CARDS},
    {{{0}, {"0,1", 0}, 1, 1, ""}, SAME_CARDS},
    {{{0}, {"GPU-a0", 0}, 1, 1, "GPU-a0a0"}, SAME_CARDS},
    {{{"0", 0}, {0}, 1, 1, ""}, SAME_CARDS},
    {{{0}, {"1,0", 0}, 1, 1, ""}, NO_CARD},
    {{{0}, {"GPU-b", 0}, 1, 1, "GPU-a0a0"}, NO_CARD},
    {{{0}, {"-1", 0}, 4, 4, ""}, NO_CARD},
    {{{0}, {"0,0", 0}, 1, 1, ""}, OTHER_CARDS},
    {{{0}, {0, "junk"}, 1, 1, ""}, OTHER_CARDS},
    {{{"3", 0}, {"0", 0}, 1, 4, ""}, OTHER_CARDS},
    {{{0}, {"0", 0}, 2, 2, ""}, OTHER_CARDS},
};

TABLE_TEST(a_late_choice_of_cards_is_judged, ROWS(CHANGES))
{
    ck_assert_int_eq(visibility_now(&CHANGES[_i].facts), CHANGES[_i].verdict);
}
